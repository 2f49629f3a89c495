# What every bats file loads. Each test runs in an empty folder of its own, with the built cairn first on PATH.
bats_require_minimum_version 1.5.0

PROJECT=$(realpath "$BATS_TEST_DIRNAME/..")
export PROJECT
export PROGRAMS=$PROJECT/tests/programs FIXTURES=$PROJECT/tests/fixtures
export PATH=${CAIRN_BUILD:-$PROJECT/build}:$PATH
export LC_ALL=C.UTF-8
unset SYSROOT NO_COLOR COLUMNS DEBUGINFOD_URLS

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

fail() {
	echo "$*" >&2
	return 1
}

assert_equal() {
	[ "$1" = "$2" ] || fail "$(printf 'got:\n%s\nexpected:\n%s' "$1" "$2")"
}

assert_contains() {
	[[ $1 == *"$2"* ]] || fail "$(printf 'expected to find "%s" in:\n%s' "$2" "$1")"
}

assert_lacks() {
	[[ $1 != *"$2"* ]] || fail "$(printf 'did not expect "%s" in:\n%s' "$2" "$1")"
}

# assert_between VALUE LOW HIGH, for decimal numbers.
assert_between() {
	awk -v value="$1" -v low="$2" -v high="$3" \
		'BEGIN { exit !(value ~ /^-?[0-9]/ && value + 0 >= low && value + 0 <= high) }' ||
		fail "'$1' is not between $2 and $3"
}

# end_tmux SOCKET: end that server and what runs in it. A hang-up alone can leave LeakSanitizer spinning at exit.
end_tmux() {
	[ -S "$1" ] || return 0
	local pane
	for pane in $(tmux -S "$1" list-panes -a -F '#{pane_pid}' 2>/dev/null); do
		pgrep -s "$pane" | xargs -r kill -KILL 2>/dev/null || true
	done
	tmux -S "$1" kill-server 2>/dev/null || true
}

# would_skip CHECK: bats cannot skip from setup_file. So that returns early, and setup runs the check again.
would_skip() {
	local status=0
	# shellcheck disable=SC2317
	(skip() { exit 77; } && "$1") 2>/dev/null || status=$?
	[ $status = 77 ]
}

need_corpus() {
	[ -d "${CAIRN_CORPUS:-}" ] || skip "set CAIRN_CORPUS to a folder of real profiles with an expected.tsv"
}

# Skip where perf_event_open is forbidden; CI sets CAIRN_REQUIRE_SAMPLING to fail instead.
need_sampling() {
	perf stat -e cpu-clock:u -o /dev/null true 2>/dev/null && return
	[ -z "${CAIRN_REQUIRE_SAMPLING:-}" ] || fail "perf_event_open is forbidden here" || return
	skip "perf_event_open is forbidden here"
}

# perf_record OPTION... -- COMMAND...: a quick recording that leaves nothing in the home folder.
perf_record() {
	perf record --quiet --no-bpf-event --no-buildid-cache "$@"
}

# check_corpus FOLDER: the samples and weight of each of that folder's rows in expected.tsv.
check_corpus() {
	need_corpus
	local file event samples weight got rows=0
	while IFS=$'\t' read -r file event samples weight _; do
		[[ $file == "$1"/* ]] || continue
		rows=$((rows + 1))
		got=$(cairn info --json "$CAIRN_CORPUS/$file" 2>/dev/null |
			jq -r --arg event "$event" --arg samples "$samples" --arg weight "$weight" '
				[.events[] | select($event == "-" or .name == $event)] as $events |
				def same(key; $wanted): $wanted == "-" or ([$events[] | key] | add // 0) == ($wanted | tonumber);
				if same(.samples; $samples) and same(.weight; $weight) then "same" else .events | tojson end')
		[ "$got" = same ] || fail "$file: expected $samples samples of $event weighing $weight, got $got" || return
	done <"$CAIRN_CORPUS/expected.tsv"
	[ $rows -gt 0 ] || fail "expected.tsv has no rows for $1"
}
