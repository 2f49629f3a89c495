#!/usr/bin/env bats
# Names for generated code.
load helpers
load symbols

# names ADDRESSES ARGUMENT...: an address may be followed by @TIME.
names() {
	tr ' @' '\n ' <<<"$1" | symbolize --jit 77 --sysroot . "${@:2}" | paste -s -d '|'
}

# numbers BYTES VALUE...: each value in that many bytes, big-endian if BIG_ENDIAN is set.
numbers() {
	local value i shift
	for value in "${@:2}"; do
		for ((i = 0; i < $1; i++)); do
			shift=$((8 * (${BIG_ENDIAN:-0} ? $1 - 1 - i : i)))
			printf %b "\\x$(printf %02x $((value >> shift & 255)))"
		done
	done
}

# dump_header PADDING
dump_header() {
	numbers 4 0x4a695444 1 40 62 "$1" 77
	numbers 8 0 0
}

# dump_load TIME ADDRESS SIZE INDEX NAME
dump_load() {
	numbers 4 0 $((57 + ${#5}))
	numbers 8 "$1" 0 "$2" "$2" "$3" "$4"
	printf '%s\0' "$5"
}

# dump_move TIME OLD NEW SIZE INDEX
dump_move() {
	numbers 4 1 64
	numbers 8 "$1" 0 "$3" "$2" "$3" "$4" "$5"
}

# dump_lines ADDRESS BIAS: line 10 of a.js from the start, and line 20 from byte 16.
dump_lines() {
	numbers 4 2 71
	numbers 8 0 "$1" 2 $(($1 + $2))
	numbers 4 10 0
	printf 'a.js\0'
	numbers 8 $(($1 + $2 + 16))
	numbers 4 20 0
	printf '\xff\0'
}

@test "in a perf map, later lines win" {
	mkdir tmp
	printf '%s\n' '1000 100000 big old' '1100 20 JS:*fib app.js:1:13' 'not a symbol' '0x1110 0X8 newest' '1200 0 empty' \
		'ffffffffffffff00 200 wraps' >tmp/perf-77.map
	printf '200000 10 no newline' >>tmp/perf-77.map
	expected='?|big old|JS:*fib app.js:1:13|newest|JS:*fib app.js:1:13|big old|big old|?|no newline'
	assert_equal "$(names "fff 1000 1100 1117 1118 1200 100fff 101000 200000")" "$expected"
	assert_reach 0xf00 1024 8 --jit 77 --sysroot .
	assert_reach 0xf00 1024 1 --jit 78 --sysroot .
	sed -i '1s/^/\xef\xbb\xbf/; s/$/ \r/' tmp/perf-77.map
	assert_equal "$(names "fff 1000 1100 1117 1118 1200 100fff 101000 200000")" "$expected"
}

@test "a map that was copied to the debug directory" {
	echo '1000 10 copied' >perf-77.map
	assert_equal "$(names 1000 --debug-dir .)" copied
}

@test "without names, the remedy is the runtime's own flag" {
	assert_equal "$(names 1000 --process node)" "?|problem: no symbols: run node with --perf-basic-prof"
	assert_contains "$(names 1000 --process java)" DumpPerfMapAtExit
	assert_contains "$(names 1000 --process python3.12)" "-X perf"
	assert_contains "$(names 1000 --process unheard-of)" /tmp/perf-PID.map
	echo '7000 10 of an earlier process' >perf-77.map
	assert_contains "$(names 1000 --process node --debug-dir .)" --perf-basic-prof
}

@test "a live process's map is read as it grows" {
	coproc NAMES { exec symbolize --jit $BASHPID --live 3>&-; }
	pid=$NAMES_PID map=/tmp/perf-$NAMES_PID.map input=${NAMES[1]}
	ask() {
		echo "$1 $2" >&"$input"
		read -r -t 20 answer <&"${NAMES[0]}"
		answers+="${answer% (for now)}|"
	}
	: >"$map"
	ask 1000 0
	printf '1000 10 first\n2000 10 sec' >>"$map"
	ask 1000 1000000000
	ask 2000 2000000000
	printf 'ond\n1000 10 third\n' >>"$map"
	rm "$map"
	ask 2000 3000000000
	ask 1000 3000000000
	exec {input}>&-
	wait "$pid"
	assert_equal "$answers" "?|first|?|second|third|"
}

@test "a jitdump tells what was at an address when" {
	for BIG_ENDIAN in 0 1; do
		{
			dump_header 0
			dump_load 100 0x1000 64 1 old
			dump_load 100 0x2000 64 2 mover
			dump_load 200 0x1000 32 3 new
			dump_move 300 0x2000 0x3000 64 2
			dump_load 400 0x4000 64 4 "cut off" | head -c 60
		} >jit-77.dump
		assert_equal "$(names "1000@50 1000@199 1000@200 3010@300 4000@500" --jitdump /jit-77.dump --monotonic)" \
			"old (for now)|old (for now)|new (for now)|mover|?"
		assert_equal "$(names "1000@150 1020@150" --jitdump /jit-77.dump)" "new|old"
		assert_reach 0xf00 9000 45 --jit 77 --jitdump jit-77.dump
	done
}

@test "a jitdump's lines, with and without V8's bias" {
	for writer in "0 0" "0xdeadbeef 64"; do
		{
			dump_header "${writer% *}"
			dump_lines 0x1000 "${writer#* }"
			dump_load 1 0x1000 64 1 first
			dump_load 2 0x2000 64 2 second
			dump_move 3 0x1000 0x3000 64 1
		} >jit-77.dump
		assert_equal "$(names "100f 1010 2010 3020" --lines --jitdump /jit-77.dump)" \
			"first at a.js:10|first at a.js:20|second at :0|first at a.js:20"
	done
}

@test "file names that V8 garbled are taken from the code's name" {
	{
		dump_header 0xdeadbeef
		numbers 4 2 88
		numbers 8 0 0x1000 2 0x1040
		numbers 4 10 0
		printf '\xc2\0\0\0\0b.js\0'
		numbers 8 0x1050
		numbers 4 20 0
		printf '\xc2\0\0\0\0b.js\0\0\0\0\0'
		dump_load 1 0x1000 64 1 "JS:get x /my ab.js:1:2"
	} >jit-77.dump
	assert_equal "$(names "100f 1010" --lines --jitdump /jit-77.dump | sed 's/[^|]* at //g')" "/my ab.js:10|/my ab.js:20"
}

@test "a file that is no jitdump gives no names" {
	seq 100 >jit-77.dump
	assert_contains "$(names 1000 --jitdump /jit-77.dump)" "?|problem: no symbols"
}
