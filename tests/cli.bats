#!/usr/bin/env bats
# The command line itself: help, mistakes, output files, pipes and terminals.
# shellcheck disable=SC2154,SC2016 # `run` sets $stderr; the terminal's shell expands its command
load helpers
load views

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	demo_profile >demo.txt
}

teardown() {
	end_tmux "$BATS_TEST_TMPDIR/tmux"
}

# start_terminal COLUMNS COMMAND
start_terminal() {
	tmux -u -S "$BATS_TEST_TMPDIR/tmux" -f /dev/null new-session -d -s "s$((++sessions))" -x "$1" -y 100 "$2; echo FINISHED; sleep 60"
}

screen() {
	tmux -S "$BATS_TEST_TMPDIR/tmux" capture-pane -t "s$sessions" -p -J "$@"
}

wait_for() {
	for _ in $(seq 300); do
		[[ $(screen) != *"$1"* ]] || return 0
		sleep 0.1
	done
	fail "never saw '$1' in: $(screen)"
}

@test "every command has help with an example" {
	local command
	for command in $(cairn --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p'); do
		run -0 cairn "$command" --help
		assert_contains "$output" "Usage: cairn $command"
		assert_contains "$output" "Examples:"
		assert_equal "$(cairn help "$command")" "$output"
	done
	[ -n "$command" ]
	run -64 cairn
	run -0 cairn --version
}

@test "a mistake is one line that says what was meant" {
	local status_wanted arguments message
	while IFS='|' read -r status_wanted arguments message; do
		# shellcheck disable=SC2086
		run "-$status_wanted" --separate-stderr cairn $arguments
		assert_contains "$stderr" "$message"
		assert_equal "$output ${#stderr_lines[@]}" " 1"
	done <<'END'
64|reprot|did you mean 'report'?
64|demo.txt|cairn report demo.txt
64|report --limt 3|did you mean --limit?
64|report -Z|no option -Z
64|report --limit|--limit needs a value
64|report --json=1|--json takes no value
64|report --limit -1|whole number
64|report --limit 99999999999999999999|whole number
64|calltree --pct nan|number of 0 or more
64|report --sort name|self or total
64|report --focus ( absent|not a regular expression
64|report -c 3-1|numbers and ranges
64|report --time 5|FROM,TO
64|report --label x|KEY=VALUE
64|report --debuginfod|DEBUGINFOD_URLS
64|function|name a function
64|export demo.txt|--format
64|export --format png demo.txt|there are folded
64|report demo.txt -o ./demo.txt|would replace the profile
66|report|no profile.cairn
66|report absent|absent
66|report --debug-dir absent demo.txt|--debug-dir absent
65|report /dev/null|empty
74|report demo.txt -o absent/out|cannot write
74|report demo.txt -o /dev/full|No space left
END
	run -66 cairn report $'\033[2J\n'
	assert_contains "$output" '\x1b[2J\x0a'
}

@test "-o replaces a file only with a whole result, and its extension chooses the format" {
	echo old >out.folded
	run -64 cairn function absent demo.txt -o out.folded
	assert_equal "$(cat out.folded*)" old
	cairn export demo.txt -o out.folded
	assert_equal "$(tail -1 out.folded)" "schedule 1000000"
	cp demo.txt profile.cairn
	cp demo.txt ./--odd
	assert_equal "$(cairn report)" "$(cairn report -- --odd)"
}

@test "a closed pipe ends the program quietly, or as a failed write where SIGPIPE is ignored" {
	seq -f 'f%g 1' 50000 >many.folded
	run --separate-stderr bash -o pipefail -c 'env --default-signal=PIPE cairn report --limit 0 many.folded | head -1'
	assert_equal "$status $stderr" "141 "
	run -74 bash -o pipefail -c 'env --ignore-signal=PIPE cairn report --limit 0 many.folded | head -1'
	assert_contains "$output" "cannot write standard output"
}

@test "on a terminal every view fits, and has colour unless NO_COLOR is set" {
	awk 'BEGIN { printf "main"; for (i = 0; i < 20; i++) printf ";深い関数の名前がとても長い_%d_and_longer_and_longer_still", i
		print ";std::map<std::string, std::vector<int> >::find(std::string const&) const 9" }' >long.folded
	start_terminal 60 'for view in "report --limit 3" calltree callgraph "function main"; do cairn $view long.folded; done'
	wait_for FINISHED
	assert_between "$(screen | sed 's/ *$//' | wc -L)" 50 60
	assert_equal "$(screen -S - | grep -c 'std::map::find')" 4
	assert_contains "$(screen -e)" $'\033[31m'

	start_terminal 100 'NO_COLOR=1 cairn report demo.txt'
	wait_for FINISHED
	assert_lacks "$(screen -e)" $'\033'
	assert_contains "$(screen)" "3.00 ms  █████       libc.so.7"
	assert_contains "$(COLUMNS=20 cairn calltree long.folded)" "find(std::string const&) const"
}

@test "slow loading shows progress on a terminal, and erases it" {
	start_terminal 80 '{ cat demo.txt; while [ ! -e go ]; do sleep 0.1; done; } | cairn report -'
	wait_for "loading: "
	touch go
	wait_for FINISHED
	assert_lacks "$(screen)" loading
	assert_contains "$(screen)" "cpu-clock: 10.0 ms"
}

@test "a narrow terminal loses numbers before names" {
	echo 'main;checksum 1000000' >old.folded
	echo 'main;checksum 3000001' >new.folded
	start_terminal 40 "cairn report old.folded"
	wait_for FINISHED
	assert_contains "$(screen | grep 100.00% | head -1)" checksum
	start_terminal 50 "cairn diff old.folded new.folded"
	wait_for FINISHED
	assert_contains "$(screen | grep '^ *slower')" checksum
}
