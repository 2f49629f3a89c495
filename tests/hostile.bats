#!/usr/bin/env bats
# Damaged input, limits, and paths inside a profile.
load helpers
load hostile

setup_file() {
	make_seeds
}

# limited COMMAND...
limited() (
	confine 256 20
	exec "$@"
)

# repeated COUNT TEXT
repeated() { yes "$2" | head -n "$1" | tr -d '\n'; }

# bomb PACKER GIBIBYTES: that many zeros, in members that follow each other.
bomb() {
	head -c 16M /dev/zero | "$1" >member
	for ((i = 0; i < $2 * 64; i++)); do echo member; done | xargs cat
}

@test "a fixture of every format survives being cut and having bytes changed" {
	export CAIRN_FUZZ_SYSROOT=$ROOT
	for folder in "$SEEDS"/*; do
		replay "${folder##*/}" $((${CAIRN_SANITIZED:-0} ? 20 : 100)) "$folder"/* >results || fail "$(tail -n 1 results)"
		# Undamaged, each is sound; some choices of filter and view still end in an error.
		assert_equal "$(awk '$2 < 25' results)" ''
	done
}

@test "a stack may have a million frames and no more" {
	{ repeated 1048575 'a;' && echo 'b 1'; } >deep
	assert_equal "$(limited cairn export --format folded deep | cksum)" "$(cksum <deep)"
	{ repeated 1048576 'a;' && echo 'b 1'; } >folded
	{ echo 'app 7 1.5: 10 cycles:' && yes $'\t1 f (/a)' | head -n 1048577; } >perf-script
	{ cat "$SEEDS/text/dtrace.txt" && echo && yes '              unix`a+0x1' | head -n 1048577 && echo '              3'; } >dtrace
	{ cat "$SEEDS/text/bpftrace.txt" && echo '@[' && yes '    f+1' | head -n 1048577 && echo ']: 2'; } >bpftrace
	for file in folded perf-script dtrace bpftrace; do
		run -65 limited cairn report $file
		assert_contains "$output" "over the limit of 1048576 frames"
	done
}

@test "a name may have a mebibyte and no more" {
	{ printf 'main;' && repeated 1048576 a && echo ' 1'; } >long
	assert_equal "$(limited cairn export --format folded long | cksum)" "$(cksum <long)"
	sed 's/;/;a/' long >longer
	run -65 limited cairn report longer
	assert_contains "$output" 1048576
}

@test "a symbol that would demangle to gigabytes stays mangled" {
	symbol=_Z1f1AIiiE
	for level in {0..9} {A..Y}; do symbol+=S_IS${level}_S${level}_E; done
	assert_contains "$(echo "main;${symbol:0:32} 1" | cairn export --format folded -)" 'A<A<int, int>, A<int, int> >'
	assert_equal "$(echo "main;$symbol 1" | limited cairn export --format folded -)" "main;$symbol 1"
}

@test "gzip and zstd bombs are refused behind the start of every format" {
	for packer in gzip zstd; do
		bomb $packer 4 >zeros
		for file in perf/{pipe,file}.data cairn/file.cairn hwpmc/10.log pprof-sysprof/{file.pb,little.syscap} text/folded.txt; do
			{ $packer <"$SEEDS/$file" && cat zeros; } >input
			run limited cairn report --sysroot "$ROOT" input
			case $file in
			cairn/*) expected='0 *what follows was ignored' ;;
			perf/pipe.data) expected='65 *not a record' ;;
			*.pb) expected='65 *no pprof profile has a field 0' ;;
			*) expected='65 *over 1000 times its size' ;;
			esac
			# shellcheck disable=SC2053
			[[ "$status $output" == $expected* ]] || fail "$packer, $file: $status $output"
		done
		run -65 limited cairn report zeros
		assert_contains "$output" 'not a profile'
	done
}

@test "a line is refused at 256 MiB" {
	many_stacks 5000 >text
	truncate -s 300M text
	run -65 cairn report text
	assert_contains "$output" 'over the limit of 256 MiB'
}

@test "sizes that a file only claims take no memory" {
	printf '\x0a\x02\x08\x01\x12\xff\xff\xff\xff\x07' >claim.pb
	run -65 limited cairn report claim.pb
	assert_contains "$output" 'over the limit of 256 MiB'

	cp "$ROOT/program" program
	offset=$(llvm-readelf -SW program | sed -n 's/.* \.debug_info *PROGBITS *//p' | cut -d ' ' -f 2)
	printf '\0\0\0\x7f' | dd of=program bs=1 seek=$((0x$offset + 8)) conv=notrunc status=none
	write_profile profile /program "$(offset_of program work)"
	run -0 limited cairn report --sysroot . profile
	assert_contains "$output" work
}

@test "code at far addresses makes a gprof file that takes little disk" {
	cc -O1 -shared -fPIC -Wl,--section-start=.fini=0x10000000 -o far.so "$PROJECT/fuzz/seeds/program.c"
	truncate -s 100M probe
	[ "$(du -k probe | cut -f 1)" -lt 1024 ] || skip "this file system has no holes"
	write_profile profile "$PWD/far.so" "$(offset_of far.so work)"
	limited cairn export --format gprof -o folder profile
	assert_between "$(stat -c %s folder/*/far.so.gmon)" 134000000 135000000
	assert_between "$(du -sk folder | cut -f 1)" 0 1024
	# The file is as long as its header says.
	assert_equal "$(od -An -tu4 -j16 -N4 folder/*/far.so.gmon | tr -d ' ')" "$(stat -c %s folder/*/far.so.gmon)"
}

# Opening a FIFO for reading lets a waiting writer go on, and this one then leaves a mark.
watch_fifo() {
	mkdir -p "$(dirname "$1")"
	mkfifo "$1"
	# shellcheck disable=SC2016
	timeout 300 sh -c 'exec 9>"$1" && echo "$1" >>opened && exec sleep 300' - "$1" 3>&- &
	echo $! >>"$BATS_TEST_TMPDIR/watchers"
}

teardown() {
	[ ! -f "$BATS_TEST_TMPDIR/watchers" ] || xargs kill <"$BATS_TEST_TMPDIR/watchers" 2>/dev/null || true
}

assert_none_opened() {
	sleep 0.2
	[ ! -e opened ] || fail "opened: $(cat opened)"
}

@test "FIFOs that a profile names are not opened" {
	for path in program jit-7.dump tmp/perf-7.map lib/libc.so.7 boot/kernel/kernel; do watch_fifo root/$path; done
	for file in perf/file.data hwpmc/10.log cairn/file.cairn pprof-sysprof/{little.syscap,file.pb}; do
		timeout 60 cairn report --group-by line --sysroot root --debug-dir root "$SEEDS/$file" >/dev/null
	done
	ln -s root/program link
	write_profile profile "$PWD/link" 0x10
	timeout 60 cairn report profile
	assert_none_opened
	timeout 60 head -c 0 root/program
	timeout 60 sh -c 'until [ -s opened ]; do sleep 0.05; done'
}

@test "FIFOs that a program names as its debug files are not opened" {
	cc -O1 -g -gsplit-dwarf -fPIC -c "$PROJECT/fuzz/seeds/program.c"
	cc -shared -o split.so program.o
	printf '%s\0%s' "$PWD/shared.debug" 01234567890123456789 >altlink
	llvm-objcopy --add-section .gnu_debugaltlink=altlink split.so
	touch linked.debug
	llvm-objcopy --strip-all --add-gnu-debuglink=linked.debug split.so stripped.so
	rm program.dwo linked.debug
	for path in program.dwo linked.debug shared.debug; do watch_fifo $path; done
	for program in split.so stripped.so; do
		write_profile profile "$PWD/$program" $(($(offset_of split.so work) + 30))
		assert_contains "$(timeout 60 cairn report profile)" work
		timeout 60 cairn report --group-by line profile
	done
	assert_none_opened
}

@test "a device that a profile names is not opened" {
	ln -s /dev/null device
	write_profile profile "$PWD/device" 0x10
	ASAN_OPTIONS=detect_leaks=0 strace -f -o calls -e trace=%file cairn report profile
	assert_contains "$(grep stat calls)" "$PWD/device"
	assert_lacks "$(grep open calls)" "$PWD/device\""
}

@test "no shell, nor any other program, is started for a name" {
	# shellcheck disable=SC2016
	name='$(touch a);`touch b`|touch c'
	cp "$ROOT/program" "$name"
	write_profile profile "$PWD/$name" "$(offset_of "$name" work)"
	for command in info 'report --group-by line' $(file_formats); do
		[[ $command == info || $command == report* ]] || command="export --format $command"
		# shellcheck disable=SC2086
		ASAN_OPTIONS=detect_leaks=0 strace -f -o calls -e trace=execve,execveat cairn $command -o out profile
		assert_equal "$command: $(grep -c execve calls)" "$command: 1"
	done
	assert_contains "$(cairn report profile)" work
}

@test "a pulled thread without a process makes no unreadable file" {
	# shellcheck disable=SC2016
	HAS_PROCESS=0 bash -c 'source "$1/hex.bash" && source "$1/pull.bash" && pull_replies | to_bytes' - \
		"$PROJECT/fuzz/seeds" >replies
	# The target aborts if it cannot read what pull wrote.
	run -0 replay pull 0 replies
}

@test "a perf map with carriage returns alone as line ends" {
	mkdir tmp
	printf '1000 10 first\r1010 10 second\r' >tmp/perf-77.map
	assert_equal "$(printf '1000\n1010\n' | symbolize --jit 77 --sysroot .)" $'first\nsecond'
}

@test "a 32-bit process does not get this machine's 64-bit vDSO" {
	[ "$(uname -m)" = x86_64 ] || skip "the profile says that it is from x86_64"
	BASE=0x7fff00000000 write_profile wide '[vdso]' 0x900
	BASE=0xf7f00000 write_profile narrow '[vdso]' 0x900
	assert_lacks "$(cairn info wide 2>&1)" missing
	assert_contains "$(cairn info narrow 2>&1 | grep -F '[vdso32]')" missing
}
