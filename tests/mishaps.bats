#!/usr/bin/env bats
# Full disks, closed pipes, signals, and files that shrink while they are read.
load helpers
load hostile

setup_file() {
	make_seeds
	export LARGE=$BATS_FILE_TMPDIR/large.folded
	many_stacks 20000 >"$LARGE"
	cc -D_GNU_SOURCE -shared -fPIC -o "$BATS_FILE_TMPDIR/meddle.so" "$PROGRAMS/meddle.c"
}

# One way of writing a large result on each line.
writers() {
	printf '%s\n' 'report --limit 0' 'report --json' 'calltree --pct 0' 'callgraph --json'
	# shellcheck disable=SC2046
	printf 'export --format %s\n' $(file_formats)
}

# meddled VARIABLE=VALUE... COMMAND...: see tests/programs/meddle.c.
meddled() {
	env --default-signal=INT ASAN_OPTIONS="${ASAN_OPTIONS:-}:verify_asan_link_order=0" \
		LD_PRELOAD="$BATS_FILE_TMPDIR/meddle.so" "$@"
}

assert_untouched() {
	assert_equal "$(ls -A "$1"): $(cat "$1/out")" 'out: earlier'
}

@test "a full disk leaves the earlier result" {
	mkdir disk
	# Each mount is in a namespace of its own, and ends with it.
	unshare -rm --propagation private mount -t tmpfs none disk 2>/dev/null || skip "cannot mount a small file system"
	while read -r command; do
		# shellcheck disable=SC2016,SC2086
		run -0 unshare -rm --propagation private sh -c 'mount -t tmpfs -o size=8k none disk && echo earlier >disk/out
			cairn "$@" -o disk/out; echo "$? $(ls -A disk) $(cat disk/out)"' - $command "$LARGE"
		assert_contains "$command: $output" $'No space left on device\n74 out earlier'
	done < <(writers)
}

@test "a write that fails part-way leaves the earlier result" {
	mkdir folder && echo earlier >folder/out
	while read -r command; do
		# shellcheck disable=SC2086
		run -74 env --ignore-signal=XFSZ prlimit --fsize=2000 cairn $command -o folder/out "$LARGE"
		assert_contains "$command: $output" 'File too large'
		assert_untouched folder
	done < <(writers)
}

@test "a closed pipe ends the program quietly, or where that signal is ignored, with a message" {
	mkfifo pipe
	exec 7<>pipe
	exec 8>pipe 7<&-
	while read -r command; do
		run -141 bash -c "env --default-signal=PIPE cairn $command '$LARGE' >&8"
		assert_equal "$output" ''
		run -74 bash -c "env --ignore-signal=PIPE cairn $command '$LARGE' >&8"
		assert_contains "$command: $output" 'Broken pipe'
	done < <(writers)
}

@test "a signal during the writing leaves no temporary file" {
	mkdir folder && echo earlier >folder/out
	for signal in 2 15 9; do
		run -$((128 + signal)) meddled SIGNAL_AT_FLUSH=$signal cairn export --format folded -o folder/out "$LARGE"
		assert_untouched folder
	done
}

@test "a profile that shrinks while it is read is said to be cut short" {
	cairn export -o large.cairn "$LARGE"
	cairn export --format pprof "$LARGE" | gzip -d >large.pb
	for file in "$LARGE" large.cairn large.pb "$SEEDS"/{perf/pipe.data,hwpmc/10.log,pprof-sysprof/little.syscap,perf/file.data}; do
		cp "$file" input
		run meddled SHRINK=input SHRINK_TO=$(($(wc -c <input) * 2 / 3)) cairn report --sysroot "$ROOT" input
		[[ "$status $output" =~ ^((0|65)\ .*cut\ short|65\ cairn:\ input:) ]] || fail "$file: $status $output"
	done
}

@test "a program that is truncated while it is mapped is named" {
	mkdir folder && echo earlier >folder/out
	cp "$SEEDS/symbols/dwarf5" program
	write_profile profile /program "$(offset_of program work)"
	run -65 meddled SHRINK=program SHRINK_TO=0 cairn report --sysroot . -o folder/out profile
	assert_contains "$output" "$(realpath program) was truncated"
	assert_untouched folder
}

@test "a debug file that is truncated while it is mapped is named" {
	llvm-objcopy --only-keep-debug "$SEEDS/symbols/dwarf5" program.debug
	cp "$SEEDS/symbols/stripped" program
	write_profile profile /program "$(offset_of "$SEEDS/symbols/dwarf5" work)"
	run -65 meddled SHRINK=program.debug SHRINK_TO=0 cairn report --sysroot . profile
	assert_contains "$output" "$(realpath program.debug) was truncated"
}
