#!/usr/bin/env bats
# perf.data in each form that perf writes, checked against perf's own reading of it.
load helpers

setup_file() {
	export APP=$BATS_FILE_TMPDIR/slow
	gcc -O2 -g -o "$APP" "$PROJECT/examples/slow.c"
}

# Samples and summed periods for each event, by perf and by cairn.
perf_totals() {
	perf script -G -F event,period -i "$1" 2>/dev/null |
		awk '{ sub(/:$/, "", $2); n[$2]++; w[$2] += $1 } END { for (e in n) printf "%s %d %.0f\n", e, n[e], w[e] }' | sort
}

our_totals() {
	cairn info --json "$1" 2>/dev/null | jq -r '.events[] | select(.samples > 0) | "\(.name) \(.samples) \(.weight)"' | sort
}

assert_totals() {
	local expected
	expected=$(perf_totals "$1")
	[ -n "$expected" ] || fail "perf found no samples"
	assert_equal "$(our_totals "$1")" "$expected"
}

samples_in() { cairn info --json "$1" 2>/dev/null | jq '[.events[].samples] | add'; }

@test "perf.data: the corpus matches in samples and weight" {
	check_corpus perf-data
}

@test "perf.data: a file reads the same from a path, standard input, a pipe and compressed" {
	need_sampling
	perf_record -e cpu-clock:u --call-graph dwarf -o file.data -- "$APP"
	assert_totals file.data
	expected=$(cairn export --format folded file.data)
	assert_contains "$expected" "main;count_word;find"
	assert_equal "$(cairn export --format folded - <file.data)" "$expected"
	assert_equal "$(gzip -1 <file.data | cairn export --format folded -)" "$expected"
	assert_equal "$(zstd <file.data | cairn export --format folded -)" "$expected"
	mkdir scratch
	gzip -1 <file.data >file.gz
	assert_equal "$(TMPDIR=scratch cairn export --format folded file.gz)" "$expected"
	rmdir scratch
	run -74 env TMPDIR=scratch cairn report file.gz
	assert_contains "$output" TMPDIR
	assert_equal "$(taskset -c 0 cairn export --format folded file.data)" "$expected"
}

@test "perf.data: pipe mode, -z and directory mode" {
	need_sampling
	perf_record -e cpu-clock:u --call-graph dwarf -o - -- "$APP" >pipe.data
	perf_record -e cpu-clock:u --call-graph dwarf -z -o packed.data -- "$APP"
	perf_record -e cpu-clock:u --call-graph dwarf -z --threads -o folder.data -- "$APP"
	for file in pipe.data packed.data folder.data; do
		assert_totals $file
		assert_contains "$(cairn export --format folded $file)" "main;count_word;find"
	done
	run -65 cairn report folder.data/data
	assert_contains "$output" "name its directory"
}

@test "perf.data: several events, and a group that its leader samples" {
	need_sampling
	perf_record -e cpu-clock:u,page-faults:u -o two.data -- "$APP"
	assert_totals two.data
	[ "$(our_totals two.data | wc -l)" = 2 ]
	perf_record -e '{cpu-clock,task-clock}:Su' -o group.data -- "$APP"
	assert_totals group.data
}

@test "perf.data: a recording whose perf was killed gives what it holds" {
	need_sampling
	# The command waits until perf has written a good deal, and then kills it.
	# shellcheck disable=SC2016
	run perf_record -e cpu-clock:u --call-graph dwarf -o killed.data -- sh -c '
		until [ "$(stat -c %s killed.data)" -gt 2000000 ]; do "$0"; done; kill -9 $PPID' "$APP"
	run -0 --separate-stderr cairn export --format folded killed.data
	assert_contains "$output" "main;count_word;find"
	[ "$(samples_in killed.data)" -gt 200 ]
	assert_equal "$(cairn info --json killed.data | jq .quality.input_cut_short)" true
}

@test "perf.data: a cut-off file warns, and a damaged one gives one line with file, offset and cause" {
	need_sampling
	perf_record -e cpu-clock:u -o whole.data -- "$APP"
	read -r start size < <(od -An -t u8 -j 40 -N 16 whole.data)
	head -c $((start + size * 3 / 4)) whole.data >cut.data
	run -0 --separate-stderr cairn report cut.data
	# shellcheck disable=SC2154
	assert_contains "$stderr" "cut short"
	assert_between "$(samples_in cut.data)" 1 $(($(samples_in whole.data) - 1))
	run -65 cairn report --strict cut.data

	printf '\0\0' | dd of=whole.data bs=1 seek=$((start + 6)) conv=notrunc status=none
	run -65 cairn report whole.data
	[ "${#lines[@]}" = 1 ]
	assert_contains "$output" "whole.data: byte $start: not a record"
}

@test "perf.data: processes get perf's sample counts through forks and execs" {
	need_sampling
	cp "$APP" second
	perf_record -e cpu-clock:u -o shell.data -- sh -c "'$APP' & ./second; wait"
	for name in slow second; do
		assert_equal "$(cairn export --format folded --samples -P $name shell.data | awk '{ n += $NF } END { print n }')" \
			"$(perf script -F comm -i shell.data | grep -cw $name)"
	done
}
