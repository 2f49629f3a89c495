# cairn top on saved profiles.
# shellcheck disable=SC2016,SC2154 # the inner shell expands its own words, and run sets stderr
load helpers
load top

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cat >demo.folded <<-EOF
		main;parse;hash 400
		main;hash 200
		main;parse;copy 250
		main;walk;walk;walk;visit 100
		main;parse 46
		main;rare 4
	EOF
}

@test "a plain frame has functions with their callers" {
	run cairn top demo.folded
	assert_equal "$(tail -n +2 <<<"$output" | tr -s ' ')" "0 lost, 0 truncated, 0 unnamed

 SELF IMAGE FUNCTION CALLERS
 60.0% hash parse:40.0 main:20.0
 25.0% copy parse
 10.0% visit walk
 4.6% parse main
---"
	assert_contains "${lines[0]}" 1,000
	cairn top --threshold 0 -o frames demo.folded
	assert_contains "$(tr -s ' ' <frames)" '0.4% rare main'
}

@test "hot paths really ran, and no sample counts for two" {
	printf 'a;shared;x 50\nb;shared;y 30\nb;shared 10\n' >crossed.folded
	for i in $(seq 10); do echo "c;spread;leaf$i 1"; done >>crossed.folded
	run cairn top --screen paths --threshold 5 crossed.folded
	assert_equal "$(grep % <<<"$output")" " 50.0% a shared x(50.0%)
 30.0% b shared(10.0%) y(30.0%)
 10.0% b shared(10.0%)
 10.0% c spread ..."
	run cairn top --screen paths --threshold 5 --skiplink crossed.folded
	assert_contains "$output" ' 50.0% . . x(50.0%)'
	assert_contains "$output" ' 30.0% . shared(10.0%) y(30.0%)'
}

@test "filters and shapes apply" {
	run cairn top --focus parse --hide hash demo.folded
	assert_contains "$(tr -s ' ' <<<"$output")" '64.1% parse main'
	run cairn top --focus absent demo.folded
	assert_contains "$output" --focus
}

@test "mistakes are refused before the terminal is taken" {
	run -64 cairn top --interval 0 demo.folded
	run -64 cairn top --threshold 101 demo.folded
	run -64 cairn top --screen flame demo.folded
	run -64 cairn top -a demo.folded
	run -64 cairn top -e cycles demo.folded
	run -64 cairn top demo.folded -- true
	run -64 cairn top -o demo.folded demo.folded
	run -66 cairn top
	run -74 cairn top -o /dev/full demo.folded
	open_shell
	type_line 'head -c 99 /dev/zero | cairn top -; echo "status $?"'
	shows 'status 65'
	shows 'standard input'
}

@test "the function list has the numbers of report, in each order" {
	start_top '--screen functions demo.folded'
	shows 'CALLERS OF hash'
	assert_equal "$(listed_shares)" "$(report_shares demo.folded)"
	press s
	shows 'CALLERS OF main'
	assert_equal "$(listed_shares)" "$(report_shares --sort total demo.folded)"
	press s
	shows 'CALLERS OF copy'
	assert_equal "$(listed_shares)" "$(report_shares demo.folded | sort -k3)"
}

@test "Enter walks to callers and callees, and Backspace goes back" {
	start_top demo.folded
	press Enter
	shows 'CALLERS OF hash'
	press Tab
	cursor_on '40.0% parse'
	press Enter
	shows 'CALLERS OF parse'
	shows '69.6% main 40.0% 40.0% hash'
	press Tab j
	cursor_on '25.0% 25.0% copy'
	press Enter
	shows 'CALLERS OF copy'
	press BSpace
	shows 'CALLERS OF parse'
	press BSpace
	shows 'CALLERS OF hash'
	press BSpace
	shows 'SELF IMAGE FUNCTION CALLERS'
}

@test "the tree folds, opens the hot path, inverts and finds" {
	start_top '--screen tree demo.folded'
	cursor_on '100.0% 0.0% ▸ main'
	press e
	cursor_on '40.0% 40.0% hash'
	shows '69.6% 4.6% ▾ parse'
	press Left Left
	cursor_on '▸ parse'
	lacks copy
	press / v i s Enter
	cursor_on '10.0% 10.0% visit'
	press i
	cursor_on '60.0% ▸ hash'
	press l l
	cursor_on '40.0% ▸ parse'
}

@test "the hot path ends where its cost scatters" {
	for i in $(seq 10 49); do echo "main;spread;part$i;leaf 5"; done >spread.folded
	start_top '--screen tree spread.folded'
	press e
	cursor_on '100.0% 0.0% ▸ spread'
	press e
	cursor_on '2.5% 0.0% ▸ part10'
	press e
	cursor_on '2.5% 2.5% leaf'
}

@test "the flame graph is to scale, and zooms" {
	open_shell 100 24
	type_line 'cairn top --screen flame demo.folded'
	shows '▏main'
	assert_equal "$(term capture-pane -p | sed -n 21p)" "$(printf '▏%-69s▏%-19s▏walk' parse hash)"
	press Up Up Right Right Enter
	shows '10.0% total, 0.0% self (zoomed) walk'
	lacks parse
	shows ▏visit
	press BSpace
	shows ▏parse
	press / r a r e Enter
	shows '0.4% total, 0.4% self (zoomed) rare'
	press i Up
	shows '60.0% inverted hash'
}

@test "Home and End cross a flame graph of any depth" {
	{ seq -f 'f%.0f' 1 400000 | paste -sd';' | tr -d '\n' && echo ' 1'; } >deep.folded
	start_top '--screen flame deep.folded'
	shows '100.0% self f400000'
	press Home
	shows '0.0% self all'
	press End
	shows '100.0% self f400000'
}

@test "the flame graph starts above a long trunk, also for keys typed ahead" {
	sed "s/^/$(printf 'outer%s;' $(seq 30))/" demo.folded >tall.folded
	start_top tall.folded
	press 5 Up Right
	shows '20.0% total, 20.0% self hash'
	shows ▏visit
	press Home
	shows ▏all
}

@test "threshold, skiplink, the next screen and help" {
	start_top demo.folded
	shows '1 more below 0.5%'
	press -- -
	shows '0.4% rare main'
	press n
	shows '10.0% main walk walk walk visit(10.0%)'
	press f
	shows '10.0% . . . . visit(10.0%)'
	press '?'
	shows 'save as a .cairn file'
	press q
	shows 'CALL PATH'
}

@test "keys, the wheel and clicks move the cursor, and resizing shows more" {
	for i in $(seq 100 199); do echo "main;function$i $((1000 - i))"; done >many.folded
	start_top many.folded
	press G
	cursor_on function199
	press g j j k
	cursor_on function101
	press NPage
	cursor_on function120
	press Home
	cursor_on function100
	mouse 65 10 10
	row_shows 5 function103
	mouse 64 10 10
	row_shows 5 function100
	mouse 0 10 9
	cursor_on function104
	press / 5 5 Enter
	cursor_on function155
	press g
	term resize-window -x 150 -y 50
	row_shows 49 function144
	row_shows 50 'q Quit'
	mouse 0 12 3
	shows 'CALL PATH'
}

@test "every screen survives a tiny terminal" {
	start_top demo.folded
	for size in '1 1' '9 5' '30 8'; do
		term resize-window -x "${size% *}" -y "${size#* }"
		for keys in 1 2 '3 e' '4 e' '5 e Enter' 6 7 '? q' '! q'; do
			# shellcheck disable=SC2086
			press $keys
			sleep 0.02 # so that most are drawn
		done
	done
	term resize-window -x 80 -y 24
	press 1
	shows '60.0% hash parse:40.0 main:20.0'
}

@test "wide characters keep columns in line, and hostile names stay text" {
	printf 'main;計算する 50\nmain;narrow 30\nmain;\033]0owned\007\033[2J%%s%%n 20\n' >names.folded
	start_top names.folded
	shows '\x1b]0owned\x07\x1b[2J%s%n'
	assert_equal "$(term capture-pane -p | sed -n 5p | sed s/計算する/12345678/ | awk '{ print index($0, "main") }')" \
		"$(term capture-pane -p | sed -n 6p | awk '{ print index($0, "main") }')"
	press / 計 Enter 5
	shows ▏計算する
	press 2
	shows 'main \x1b]0owned'
}

@test "shares have colours, and without colours or Unicode nothing is lost" {
	start_top demo.folded
	shows copy
	assert_contains "$(term capture-pane -p -e | sed -n 6p)" $'\033[31m'
	assert_contains "$(term capture-pane -p -e | sed -n 7p)" $'\033[33m'
	assert_contains "$(term capture-pane -p -e | sed -n 8p)" $'\033[32m'
	press q
	for prefix in 'NO_COLOR=1 LC_ALL=C' 'TERM=vt100 LC_ALL=C'; do
		shows 'ready>'
		type_line "$prefix cairn top --screen flame demo.folded"
		shows '[parse ][hash ][walk ]'
		run ! grep -E $'\033\\[[34][0-8]' <<<"$(term capture-pane -p -e)"
		press 4
		shows '+ main'
		press q
	done
}

@test "w saves a .cairn file, and asks before it replaces one" {
	start_top demo.folded
	press w Enter
	shows 'as top.cairn'
	assert_equal "$(cairn export --format folded top.cairn)" "$(cairn export --format folded demo.folded)"
	press w
	shows 'Save as: top-2.cairn'
	press C-u
	type_line missing/file
	shows 'Not saved'
	echo precious >other
	press w C-u
	type_line other
	shows 'Replace other?'
	press n Escape
	shows 'q Quit'
	assert_equal "$(cat other)" precious
}

@test "the terminal is given back on q, Ctrl-C, SIGTERM, a crash and Ctrl-Z" {
	open_shell
	# A shell that edits lines would repair the modes by itself.
	type_line 'ulimit -c 0; stty -g >before; ended() { echo "ended $1"; stty -g | cmp - before && echo "modes kept"; }'
	local ways=(q:0 C-c:130 TERM:143 HUP:129 ABRT:134)
	[ -n "${CAIRN_SANITIZED:-}" ] || ways+=(SEGV:139)
	for way in "${ways[@]}"; do
		type_line "clear; sh -c 'trap : INT; cairn top demo.folded; s=\$?; stty -g >after; exit \$s'; ended \$?"
		shows '1 Top'
		eventually has_modes '1 0 1'
		case ${way%:*} in
		q | C-c) press "${way%:*}" ;;
		*) kill -"${way%:*}" "$(pgrep -P "$(pgrep -P "$(term display -p '#{pane_pid}')")")" ;;
		esac
		shows "ended ${way#*:}"
		shows 'modes kept'
		eventually has_modes '0 1 0'
		cmp before after
	done
	type_line 'clear; cairn top demo.folded'
	shows '1 Top'
	press C-z
	shows Stopped
	eventually has_modes '0 1 0'
	term resize-window -x 90 -y 30
	type_line fg
	row_shows 30 'q Quit'
	eventually has_modes '1 0 1'
	press j
	cursor_on copy
}

@test "it ends when its terminal goes away" {
	open_shell
	type_line "trap '' HUP; cairn top demo.folded"
	shows '1 Top'
	pid=$(top_pid)
	term kill-server
	eventually is_gone "$pid"
}

@test "the share of all samples is of the event's own" {
	printf 'demo 1/1 [000] 1.0: 1000 %s:\n\t401000 %s (/bin/demo)\n\n' cycles a cycles b instructions a instructions a >two.txt
	assert_lacks "$(cairn top two.txt)" "of all"
	assert_contains "$(cairn top --focus '^a' two.txt)" "(50.0% of all)"
}
