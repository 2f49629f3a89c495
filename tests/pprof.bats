# Reading and writing pprof profiles, checked against pprof itself.
load helpers
load convert

need_pprof() {
	command -v go >/dev/null || skip "go, which has pprof, is not on PATH"
}

# Recent versions of Go build the tool on first use.
pprof() {
	CGO_ENABLED=0 go tool pprof -symbolize=none "$@" 2>/dev/null
}

# pprof_rows UNIT OPTION... FILE: what rows prints, from pprof.
pprof_rows() {
	pprof -top -nodefraction=0 -unit="$1" "${@:2}" |
		sed -En 's/ \((partial-)?inline\)$//; s/^ *(-?[0-9]+)[a-zA-Z]* +[^ ]+% +[^ ]+% +(-?[0-9]+)[a-zA-Z]* +[^ ]+% +(.*)/\3\t\1\t\2/p' |
		sort
}

@test "the totals of real profiles are pprof's" {
	check_corpus pprof
}

@test "each function of real profiles costs what pprof says" {
	need_corpus
	need_pprof
	cd "$CAIRN_CORPUS/pprof"
	assert_equal "$(rows go-cpu-labels.pb.gz)" "$(pprof_rows ns go-cpu-labels.pb.gz)"
	assert_equal "$(rows go-heap.pb.gz)" "$(pprof_rows B go-heap.pb.gz)"
	assert_equal "$(rows -e contentions go-contention.pb)" "$(pprof_rows '' -contentions go-contention.pb)"
	assert_equal "$(rows --label mylabel=val=1 go-cpu-labels.pb.gz)" \
		"$(pprof_rows ns -tagfocus=mylabel=val=1 go-cpu-labels.pb.gz)"
}

@test "real profiles come back with the same events and stacks" {
	need_corpus
	local file events='[.events[] | [.name, .samples, .weight]]'
	for file in "$CAIRN_CORPUS"/pprof/{go,node,cpp}*; do
		cairn export -o copy.pb.gz "$file" 2>/dev/null
		assert_equal "$(cairn info --json copy.pb.gz | jq -c "$events")" "$(cairn info --json "$file" | jq -c "$events")"
		cmp <(folded copy.pb.gz) <(folded "$file")
	done
}

@test "pprof shows an exported recording as cairn does" {
	need_pprof
	need_recording
	cairn export -o app.pb.gz perf.data
	local own='^(main|first|second|work|add_up)\b' id
	assert_equal "$(pprof_rows ns app.pb.gz | grep -E "$own")" "$(rows perf.data | grep -E "$own")"
	assert_equal "$(pprof_rows ns -sample_index=task-clock:u app.pb.gz | grep -E "$own")" \
		"$(rows -e task-clock perf.data | grep -E "$own")"
	assert_contains "$(pprof -top -lines app.pb.gz)" "add_up $PROGRAMS/two_callers.c:11 (inline)"
	id=$(readelf -n "$BATS_FILE_TMPDIR/app" | sed -n 's/.*Build ID: //p')
	assert_contains "$(pprof -top app.pb.gz)" "File: app"$'\n'"Build ID: $id"
	assert_equal "$(pprof_rows ns -tagfocus=thread=app app.pb.gz | grep -E "$own")" "$(rows perf.data | grep -E "$own")"
}

@test "pprof finds the same names at the exported addresses" {
	need_pprof
	need_recording
	cairn export -o app.pb.gz perf.data
	local own='^(main|first|second|work|add_up)\b'
	assert_equal "$(pprof_rows ns -symbolize=force:local -noinlines app.pb.gz | grep -E "$own")" \
		"$(rows --no-inline perf.data | grep -E "$own")"
}

@test "a round trip keeps weights, counts, threads and lines" {
	need_recording
	cairn export -o app.pb.gz perf.data
	assert_equal "$(folded -e task-clock:u/nanoseconds app.pb.gz)" "$(folded -e task-clock perf.data)"
	assert_equal "$(folded --samples --split thread app.pb.gz)" "$(folded --samples --split thread perf.data)"
	assert_equal "$(rows --group-by line app.pb.gz | grep two_callers)" "$(rows --group-by line perf.data | grep two_callers)"
}

@test "addresses without names are named once the binary is at hand" {
	need_recording
	local expected
	expected=$(rows perf.data | grep '^add_up')
	export_without_binary app.pb.gz
	run -0 cairn report app.pb.gz
	assert_lacks "$output" add_up
	assert_contains "$output" "/app, which was not found"
	assert_equal "$(rows --debug-dir debug app.pb.gz | grep '^add_up')" "$expected"
	echo 'int main(void) { return 0; }' | gcc -x c -Wl,--build-id -o "$BATS_FILE_TMPDIR/app" -
	run -0 cairn report app.pb.gz
	assert_contains "$output" "/app, which has changed"
}

@test "filters, shapes and fractional weights survive the export" {
	check_shapes .pb.gz
}

@test "a cut file gives what it holds and a warning" {
	seq 20000 | awk '{ print "main;f" $1 % 89 ";g" $1 % 97 ";h" $1 % 101, 1 }' | cairn export -o all.pb.gz -
	head -c $(($(stat -c %s all.pb.gz) / 2)) all.pb.gz >cut.pb.gz
	run -0 cairn report cut.pb.gz
	assert_contains "$output" "cut short"
	assert_between "$(rows cut.pb.gz | awk '$1 == "main" { print $3 }')" 1000 19000
}
