# The .cairn file, as users meet it. tests/unit/native_test.c covers its bytes.
load helpers
load convert

@test "a version 1 file with every kind of chunk, table and encoding reads as it always did" {
	describe_profile "$FIXTURES/version-1.cairn" | diff - "$FIXTURES/version-1.txt"
}

@test "converting that file again loses nothing" {
	cairn export -o copy.cairn "$FIXTURES/version-1.cairn"
	describe_profile copy.cairn | diff - "$FIXTURES/version-1.txt"
}

@test "a newer minor version is read, and a newer major version is refused by name" {
	cp "$FIXTURES/version-1.cairn" newer.cairn
	printf '\x07' | dd of=newer.cairn bs=1 seek=10 conv=notrunc status=none
	describe_profile newer.cairn | diff - "$FIXTURES/version-1.txt"
	printf '\x02' | dd of=newer.cairn bs=1 seek=8 conv=notrunc status=none
	run -65 cairn report newer.cairn
	assert_contains "$output" "format version 2.7"
	assert_contains "$output" "newer cairn"
}

@test "a cut file gives what it holds, a warning and status 0" {
	head -c -40 "$FIXTURES/version-1.cairn" >cut.cairn
	run -0 cairn report cut.cairn
	assert_contains "$output" "cut short"
	assert_equal "$(cairn info --json cut.cairn | jq -c '[.events[0].samples, .quality.input_cut_short]')" '[4,true]'
	run -65 cairn report --strict cut.cairn
}

@test "damage in the middle is refused with a command that saves the rest" {
	cp "$FIXTURES/version-1.cairn" bad.cairn
	printf 'oops' | dd of=bad.cairn bs=1 seek=$(($(stat -c %s bad.cairn) - 40)) conv=notrunc status=none
	run -65 cairn report bad.cairn
	[[ $output =~ byte\ ([0-9]+):.*\`head\ -c\ ([0-9]+) ]]
	assert_equal "${BASH_REMATCH[2]}" "${BASH_REMATCH[1]}"
	assert_equal "$(head -c "${BASH_REMATCH[2]}" bad.cairn | cairn info --json - | jq '.events[0].samples')" 4
}

@test "files are added together by export and by cat, also through gzip" {
	echo 'main;a 1.5' >a.folded
	printf 'main;a 2\nmain;b 3\n' >b.folded
	cairn export -o sum.cairn a.folded b.folded
	assert_equal "$(folded sum.cairn)" $'main;a 3.5\nmain;b 3'
	assert_equal "$(cat sum.cairn sum.cairn | gzip | folded -)" $'main;a 7\nmain;b 6'
	echo junk >>sum.cairn
	run -0 cairn report sum.cairn
	assert_contains "$output" "what follows was ignored"
}

@test "filters and the shape of stacks apply to the export" {
	check_shapes .cairn
	cairn export -e cost -o cost.cairn "$FIXTURES/version-1.cairn"
	assert_equal "$(folded cost.cairn)" 'main;hash(int) -1.5'
	assert_equal "$(cairn info --json cost.cairn | jq '[.events[].samples] | add')" 0
}

@test "a full disk is a failed write" {
	run -74 cairn export --format cairn -o /dev/full "$FIXTURES/version-1.cairn"
	assert_contains "$output" "No space left"
}

@test "a converted recording has the same samples after its binary is gone" {
	need_recording
	describe_profile perf.data | grep -v '^start' >expected
	cairn export -o app.cairn perf.data
	mv "$BATS_FILE_TMPDIR/app" "$BATS_FILE_TMPDIR/app.moved"
	describe_profile app.cairn | grep -v '^start' | diff - expected
	assert_contains "$(folded -e task-clock app.cairn)" 'main;second;work;add_up '
}

@test "--debug-dir names afterwards what was missing at first" {
	need_recording
	local expected
	expected=$(rows perf.data | grep '^add_up')
	export_without_binary app.cairn
	mv "$BATS_FILE_TMPDIR/app.moved" "$BATS_FILE_TMPDIR/app"
	assert_lacks "$(rows app.cairn)" add_up # the file alone decides, although app is back
	assert_equal "$(rows --debug-dir debug app.cairn | grep '^add_up')" "$expected"
}

@test "every real profile converts with nothing lost" {
	need_corpus
	local file
	for file in "$CAIRN_CORPUS"/{pprof/{go-cpu-labels,node-ebpf}.pb.gz,sysprof/*,folded/*,perf-data/{callgraph-3.8,weight_struct}.data}; do
		cairn export -o copy.cairn "$file" 2>/dev/null
		diff <(describe_profile "$file" | grep -v '^start') <(describe_profile copy.cairn | grep -v '^start') >changes ||
			fail "$file: $(head changes)"
	done
}
