# Driving cairn top in a tmux of the test's own. Nothing sleeps for a set time: each step waits for the screen.

PATIENCE=${CAIRN_TEST_PATIENCE:-30}

term() {
	tmux -S "$BATS_TEST_TMPDIR/tmux" -u -f /dev/null "$@"
}

teardown() {
	end_tmux "$BATS_TEST_TMPDIR/tmux"
}

# open_shell [COLUMNS ROWS]
open_shell() {
	term new-session -d -x "${1:-80}" -y "${2:-24}" -c "$PWD" \
		"env PS1='ready> ' HISTFILE= TERM=screen-256color bash --norc --noprofile" 3>&-
	shows 'ready>'
}

type_line() {
	term send-keys -l "$1"
	term send-keys Enter
}

# start_top ARGUMENTS, as words for a shell.
start_top() {
	open_shell 80 24
	type_line "cairn top $1"
	shows '1 Top'
}

press() {
	term send-keys "$@"
}

# mouse BUTTON COLUMN ROW, counted from 1, as a terminal reports it; 64 and 65 are the wheel.
mouse() {
	if [ "$(term display -p '#{mouse_sgr_flag}')" = 1 ]; then
		term send-keys -l "$(printf '\033[<%d;%d;%dM' "$@")"
		[ "$1" != 0 ] || term send-keys -l "$(printf '\033[<%d;%d;%dm' "$@")"
	else
		local place=("$(printf %x $(($2 + 32)))" "$(printf %x $(($3 + 32)))")
		term send-keys -H 1b 5b 4d "$(printf %x $(($1 + 32)))" "${place[@]}"
		[ "$1" != 0 ] || term send-keys -H 1b 5b 4d 23 "${place[@]}"
	fi
}

# The screen with runs of spaces made one, and none at the ends of lines.
screen() {
	term capture-pane -p | tr -s ' ' | sed 's/^ //'
}

# The text in the cursor's colours, black on cyan, between the tabs and the last line.
cursor() {
	term capture-pane -p -e -N | awk -v last="$(term display -p '#{pane_height}')" '{
		count = split($0, parts, "\033\\[")
		for (i = 1; i <= count; i++) {
			text = parts[i]
			if (i > 1) {
				codes = ";" substr(text, 1, index(text, "m") - 1) ";"
				text = substr(text, index(text, "m") + 1)
				if (codes ~ /;(0|4[0-9]);/)
					is_cursor = codes ~ /;46;/
			}
			if (is_cursor && NR > 3 && NR < last)
				printf "%s", text
		}
	}' | tr -s ' ' | sed 's/^ //; s/ $//'
}

# eventually COMMAND...: wait until it succeeds.
eventually() {
	local end=$((SECONDS + PATIENCE))
	until "$@"; do
		[ $SECONDS -lt "$end" ] || fail "$(printf 'never true: %s\n%s' "$*" "$(term capture-pane -p)")" || return
		sleep 0.03
	done
}

has_text() { [[ $(screen) == *"$1"* ]]; }
has_no_text() { ! has_text "$1"; }
has_row() { screen | sed -n "$1p" | grep -qE -- "$2"; }
has_cursor() { [[ $(cursor) == *"$1"* ]]; }

shows() { eventually has_text "$1"; }
lacks() { eventually has_no_text "$1"; }
cursor_on() { eventually has_cursor "$1"; }

# row_shows NUMBER REGEX; the first row of a list is number 5.
row_shows() { eventually has_row "$@"; }

# The process that the shell started.
top_pid() {
	pgrep -P "$(term display -p '#{pane_pid}')" -x cairn
}

is_gone() { [[ $(ps -o stat= -p "$1") != [^Z]* ]]; }

has_modes() { [ "$(term display -p '#{alternate_on} #{cursor_flag} #{mouse_any_flag}')" = "$1" ]; }

# report_shares FILE [OPTION...]: "SELF% TOTAL% NAME" for each function, rounded as on the screen.
report_shares() {
	cairn report --json "$@" 2>/dev/null | jq -r '.total as $all | .rows[] | [.self, .total, $all, .name] | @tsv' |
		awk -F '\t' '{ printf "%.1f%% %.1f%% %s\n", 100 * $1 / $3, 100 * $2 / $3, $4 }'
}

# listed_shares: the same from the list of the Functions screen, at 80 columns and with names of one word.
listed_shares() {
	screen | sed -n '5,/CALLERS OF/p' | awk '$2 ~ /%/ { print $1, $2, ($4 ~ /^[mun]?s$/ ? $5 : $4) }'
}
