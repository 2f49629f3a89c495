#!/usr/bin/env bats
# The installed manual, and completion in the real shells.
load helpers
load installed

setup_file() {
	! would_skip need_plain_build || return 0
	install_copy "$BUILD" "$BATS_FILE_TMPDIR/root"
	export HOME=$BATS_FILE_TMPDIR
}

setup() {
	need_plain_build
	cd "$BATS_TEST_TMPDIR" || return
	mkdir 'some folder' bin
	touch 'some file' other.data
	install /dev/null bin/unusual-program
	PATH=$PWD/bin:$PATH
}

teardown() {
	end_tmux "$BATS_TEST_TMPDIR/.tmux"
}

terminal() {
	tmux -S "$BATS_TEST_TMPDIR/.tmux" -f /dev/null "$@"
}

# wait_for_line LINE: until the screen has it, ignoring quotes, backslashes, the prompt and a final equals sign.
wait_for_line() {
	for _ in $(seq 200); do
		! terminal capture-pane -p | tr -d "\\\\'" | sed 's/^.*READY> *//; s/[ =]*$//' | grep -qxF -- "$1" || return 0
		sleep 0.05
	done
	fail "never saw '$1' in: $(terminal capture-pane -p)"
}

# check_completions SHELL-COMMAND...: type each line at the prompt READY> and press Tab.
check_completions() {
	terminal new-session -d -x 150 -y 30 "$@"
	for _ in $(seq 300); do
		[[ $(terminal capture-pane -p) != *READY* ]] || break
		sleep 0.1
	done
	local typed wanted
	while IFS='|' read -r typed wanted; do
		terminal send-keys C-e C-u "cairn $typed" Tab
		wait_for_line "cairn $wanted" || return
	done <<'END'
callt|calltree
--vers|--version
help repo|help report
report --collap|report --collapse-recursion
report --sort to|report --sort total
report --group-by=im|report --group-by=image
report --sort self oth|report --sort self other.data
report --source-map a=b --json oth|report --source-map a=b --json other.data
report --sysroot so|report --sysroot some folder/
report -o oth|report -o other.data
report some\ fi|report some file
export --format ppr|export --format pprof
record --dura|record --duration
record -F 99 unusual-p|record -F 99 unusual-program
record -q -- unusual-p|record -q -- unusual-program
record -- unusual-program oth|record -- unusual-program other.data
END
}

@test "each command has a clean page with all its options and examples" {
	local command page word
	mandoc -Tlint -Wwarning "$PREFIX"/share/man/man1/*.1 | { ! grep -v 'missing date'; }
	for command in $(commands); do
		grep -qF "cairn\\-$command (1)" "$PREFIX/share/man/man1/cairn.1"
		page=$(mandoc -Tascii -Owidth=300 "$PREFIX/share/man/man1/cairn-$command.1" | sed 's/.\x08//g')
		while read -r word; do
			assert_contains "$page" "$word"
		done < <(long_options "$command" && cairn "$command" --help | sed -n '/^Examples:/,$s/^  \([^ ]\)/\1/p')
	done
	[ -n "$command" ]
}

@test "every example in the help uses only options that exist, and every mistyped command is recognised" {
	local command option
	for command in $(commands); do
		cairn "$command" --help | sed -n '/^Examples:/,$p' | grep -oP "^  \\S.*" | grep -oP "cairn $command\\b((?! -- )[^|&;])*" >examples
		while read -r option; do
			long_options "$command" | grep -qx -- "$option" || fail "$command has no $option"
		done < <(grep -oP ' \K--[a-z][a-z-]*' examples)
		run -64 cairn "${command}x"
		assert_contains "$output" "did you mean '$command'?"
	done
}

@test "bash completes, alone" {
	printf '%s\n' "source $PREFIX/share/bash-completion/completions/cairn" "PS1='READY> '" >.rc
	check_completions bash --rcfile .rc -i
}

@test "bash completes, loaded by bash-completion" {
	printf '%s\n' "XDG_DATA_DIRS=$PREFIX/share" "source /usr/share/bash-completion/bash_completion" "PS1='READY> '" >.rc
	check_completions bash --rcfile .rc -i
}

@test "zsh completes" {
	printf '%s\n' "fpath+=($PREFIX/share/zsh/site-functions)" 'autoload compinit; compinit -u -D' 'bindkey -e' "PS1='READY> '" >.zshrc
	check_completions env ZDOTDIR="$PWD" zsh -d -i
}

@test "fish completes" {
	mkdir -p "$HOME/.local/share/fish/generated_completions" # or it starts to read every manual page
	check_completions fish -i -C "set -p fish_complete_path $PREFIX/share/fish/vendor_completions.d
		set fish_autosuggestion_enabled 0; function fish_prompt; echo -n 'READY> '; end"
}

@test "the scripts know every option of every command" {
	local command
	for command in $(commands); do
		# shellcheck disable=SC2016 # for the inner shell
		assert_equal "$(bash -c 'source "$0"; COMP_WORDS=(cairn $1 --) COMP_CWORD=2; _cairn; printf "%s\n" "${COMPREPLY[@]}"' \
			"$PREFIX/share/bash-completion/completions/cairn" "$command" | sort)" "$({ long_options "$command" && echo --help; } | sort)"
	done
	zsh -n "$PREFIX/share/zsh/site-functions/_cairn"
	fish -n "$PREFIX/share/fish/vendor_completions.d/cairn.fish"
}
