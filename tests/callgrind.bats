#!/usr/bin/env bats
# Callgrind and gprof files as their own tools read them, and the estimate of calls.
# shellcheck disable=SC2154
load helpers
load annotate
load views

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	record_hot_lines
}

# theirs FILE yes|no: "cost name" for each function, inclusive or not, as callgrind_annotate has it.
theirs() {
	local file
	file=$(realpath "$1")
	(cd /usr && callgrind_annotate --threshold=100 --auto=no --show-percs=no --inclusive="$2" "$file") |
		sed -n '/file:function/,$ s/^ *\([0-9,]*\)  [^:]*:\(.*\)/\1 \2/p' | sed 's/ \[[^ ]*\]$//; s/ \[[0-9]*\]$//; :a; s/^\([0-9]*\),/\1/; ta' |
		grep -v '^0 \| \[root\]$\|^ ' | sort
}

# ours self|total OPTION...
ours() {
	cairn report --json "${@:2}" | jq -r --arg key "$1" '.rows[] | select(.[$key] > 0) | "\(.[$key]) \(.name)"' | sort
}

agree() {
	cairn export -o "$BATS_TEST_TMPDIR/callgrind.out" "$@"
	assert_equal "$(theirs "$BATS_TEST_TMPDIR/callgrind.out" no)" "$(ours self "$@")"
	assert_equal "$(theirs "$BATS_TEST_TMPDIR/callgrind.out" yes)" "$(ours total "$@")"
}

estimate() {
	cairn function --json "$@" | jq '.callers[0].estimated_calls'
}

@test "callgrind_annotate agrees with report on a recording, without a warning" {
	in_recordings
	agree hot.data
	run -0 --separate-stderr callgrind_annotate "$BATS_TEST_TMPDIR/callgrind.out"
	assert_equal "$stderr" ""
	assert_lacks "$output" WARNING
	assert_contains "$(grep -A1 '// PING' <<<"$output")" "hot_lines.c:ping (1x)"
	agree --no-inline hot.data
	cairn export -o hot.cairn hot.data
	agree --hide '^(ping|stir)$' --collapse-recursion hot.cairn
}

@test "inclusive cost is right under any recursion, without addresses" {
	awk 'BEGIN { srand(1); for (i = 0; i < 300; i++) {
		for (depth = int(rand() * 12); depth > 0; depth--) printf "f%d;", rand() * 6
		printf "f%d %d\n", rand() * 6, 1 + rand() * 50 } }' >random.folded
	agree random.folded
	assert_contains "$(cat callgrind.out)" "desc: Calls: not known"
	agree --collapse-recursion --hide f3 --focus f1 random.folded
	assert_equal "$(estimate f1 random.folded)" null
}

@test "the cost of a call is at its instruction" {
	in_recordings
	local address
	address=$(objdump -d --disassemble=alternate hot | awk '/(call|bl).*<ping>/ { sub(":", "", $1); print $1 }')
	cairn export --format callgrind hot.data | grep -A1 '^calls=' | grep -q "^0x$address $(line_of PING) [1-9]"
}

@test "each event has a column, namesakes stay apart, and names stay on their line" {
	{
		sample demo 1/1 0 1 cpu-clock f:/lib/a.so main:/bin/demo
		sample demo 1/1 0 2 cpu-clock f:/lib/b.so main:/bin/demo
		sample demo 1/1 0 3 cpu/clock/ $'(1) bad\377\033:/bin/demo' main:/bin/demo
	} >two.txt
	cairn export -o two.callgrind two.txt
	iconv -f UTF-8 -t UTF-8 two.callgrind >/dev/null
	assert_equal "$(grep '^events:\|^summary:' two.callgrind)" $'events: cpu_clock cpu_clock_\nsummary: 2000000 1000000'
	run -0 --separate-stderr callgrind_annotate --threshold=100 --show-percs=no two.callgrind
	assert_equal "$stderr" ""
	assert_contains "$output" '???:f [/lib/a.so]'
	assert_contains "$output" '???:f [2] [/lib/b.so]'
	assert_contains "$(callgrind_annotate --sort=cpu_clock_ two.callgrind)" '???:(1) bad\xff\x1b'
	echo 'a -1' >negative.folded
	run -65 cairn export -o negative.callgrind negative.folded
	[ ! -e negative.callgrind ]
}

@test "runs are counted by thread and event, and filters do not join them" {
	local second=0 callee thread event
	for callee in a a b a b b a; do
		second=$((second + 1))
		for thread in 1/1 1/2; do
			for event in cycles faults; do sample demo $thread 0 $second $event $callee:/bin/demo main:/bin/demo; done
		done
	done >runs.txt
	assert_equal "$(estimate a runs.txt) $(estimate b runs.txt) $(estimate a -t 2 runs.txt)" "6 4 3"
	assert_equal "$(estimate a --focus '^a$' runs.txt) $(estimate a --time 3, runs.txt)" "6 4"
	assert_equal "$(cairn export --format callgrind runs.txt | grep -o '^calls=[0-9]*' | paste -sd,)" calls=6,calls=4,calls=2
	assert_contains "$(cairn function a runs.txt)" "estimated"
}

@test "two long calls that alternate are estimated within 5 percent, also in two threads" {
	in_recordings
	local threads function
	for threads in 1 2; do
		cairn record -q -o turns.cairn -- ./hot 40 10 $threads
		for function in ping pong work; do
			assert_between "$(estimate $function turns.cairn)" $((38 * threads)) $((42 * threads))
		done
	done
}

@test "GNU gprof ranks functions as report does, in real seconds" {
	in_recordings
	run -0 --separate-stderr cairn export --format gprof -o gmon --map - hot.data
	cairn report --json --no-inline hot.data | jq '[.rows[] | select(.image // "" | endswith("/hot"))]' >rows.json
	assert_contains "$output" "\"$PWD/hot\" => \"hot.gmon\" cpu-clock:u/$(jq 'map(.self_samples) | add' rows.json)"
	gprof -b -p hot gmon/cpu-clock:u/hot.gmon >flat
	local function
	for function in uneven ping pong; do
		assert_between "$(jq --arg name $function --argjson theirs "$(awk -v name=$function '$NF == name { print $1 }' flat)" \
			'(map(.self) | add) as $all | .[] | select(.name == $name) | 100 * .self / $all - $theirs' rows.json)" -0.5 0.5
	done
	assert_contains "$(cat flat)" "Each sample counts as 0.0005 seconds"
	# Even a function with a single caller has its arc.
	assert_contains "$(gprof -b -qping hot gmon/cpu-clock:u/hot.gmon)" alternate

	cairn export --format gprof --wide-cells -o wide hot.data
	local file=wide/cpu-clock:u/hot.gmon size
	size=$(od -An -tu4 -j16 -N4 $file)
	assert_equal "$(od -An -tu4 -j28 -N4 $file | xargs)" 64
	assert_equal "$(od -An -v -tu8 -w8 -j40 -N$((size - 40)) $file | awk '{ sum += $1 } END { print sum }')" \
		"$(jq 'map(.self_samples) | add' rows.json)"
}

@test "counts too large for 16 bits are scaled, not cut off" {
	in_recordings
	cairn export -o big.cairn hot.data
	local copies=()
	for _ in $(seq 60); do copies+=(big.cairn); done
	cairn export -o bigger.cairn "${copies[@]}"
	run -0 cairn export --format gprof -o big "${copies[@]/big/bigger}"
	assert_contains "$output" "so that it fits 16 bits"
	cairn export --format gprof -o small big.cairn
	assert_between "$(for size in small big; do gprof -b -p hot $size/*/hot.gmon | awk '$NF == "ping" { print $1 }'; done |
		awk 'NR == 1 { first = $1 } END { print $1 - first }')" -0.1 0.1
}

@test "gprof output of a profile without addresses says why there is none" {
	echo 'main;hash 3' >plain.folded
	run -65 cairn export --format gprof --strict -o out plain.folded
	assert_contains "$output" "no gmon file was written"
}
