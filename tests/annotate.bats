#!/usr/bin/env bats
# annotate and stacks, against a program with known hot lines, objdump, llvm-symbolizer and perf.
# shellcheck disable=SC2154
load helpers
load annotate

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	record_hot_lines
}

# share FUNCTION WORD self|total [OPTION...]: that line's part of the function's total.
share() {
	cairn annotate --json "$1" "${@:4}" | jq --argjson line "$(line_of "$2")" --arg key "$3" \
		'.function.total as $all | [.lines[] | select(.line == $line) | .[$key]] | add / $all'
}

state() {
	cairn annotate --json uneven "$@" 2>/dev/null | jq -r '.files[0].state'
}

# own_recording COMPILER OPTION...: src/hot_lines.c, hot and profile.cairn in the test's folder.
own_recording() {
	need_sampling
	mkdir -p src
	cp "$PROGRAMS/hot_lines.c" src
	"$@" -w -O2 -pthread src/hot_lines.c -o hot
	cairn record -q -e cpu-clock -- ./hot
}

@test "lines have the cost that perf and llvm-symbolizer give them" {
	in_recordings
	perf script -i hot.data -G -F ip,sym,symoff | awk '$2 ~ /^uneven\+/ { sub(/.*\+/, "", $2); print $2 }' >offsets
	local start offset
	start=0x$(nm hot | awk '$3 == "uneven" { print $1 }')
	while read -r offset; do printf '0x%x\n' $((start + offset)); done <offsets |
		llvm-symbolizer --output-style=JSON -e hot | jq '.Symbol[-1].Line' | sort -n | uniq -c | awk '{ print $2, $1 }' >expected
	assert_contains "$(cat expected)" "$(line_of HEAVY) "
	assert_equal "$(cairn annotate --json uneven hot.data | jq -r '.lines[] | "\(.line) \(.total_samples)"')" "$(cat expected)"
	assert_equal "$(share uneven INLINED self hot.data)" 0
	run -0 --separate-stderr cairn annotate --strict -C 0 uneven hot.data
	[[ $output =~ [0-9]%\ +$(line_of HEAVY)\ +for.*HEAVY ]] || fail "$output"
	assert_lacks "$output" "clang-format"
	assert_lacks "$(cairn annotate uneven hot.data)" descend
}

@test "a pure caller, a recursive and an inlined function can be annotated" {
	in_recordings
	assert_between "$(share alternate PING total hot.data)" 0.3 0.7
	assert_between "$(share descend RECURSIVE total hot.data)" 0.95 1
	assert_between "$(share descend BOTTOM total hot.data)" 0.95 1
	assert_equal "$(cairn annotate --json descend hot.data | jq .function.total)" \
		"$(cairn report --json hot.data | jq '.rows[] | select(.name == "descend") | .total')"
	assert_equal "$(cairn annotate --asm --json stir hot.data | jq -c '
		([.instructions[].inlined_into] | unique), ([.instructions[].self] | add) == .function.self,
		([.lines[].self] | add) == .function.self')" $'["ping","pong","uneven"]\ntrue\ntrue'
}

@test "instructions are objdump's, with llvm-symbolizer's lines and named targets" {
	in_recordings
	local function
	for function in uneven alternate; do
		cairn annotate --asm --json $function hot.data >asm.json
		objdump -d -M intel --no-show-raw-insn --disassemble=$function hot |
			awk '/^ +[0-9a-f]+:/ { sub(":", "", $1); print "0x" $1, (/nop|xchg +ax,ax/ ? "nop" : $2) }' >expected
		assert_equal "$(jq -r '.instructions[] | "\(.address) \(.text | split(" ")[0])"' asm.json)" "$(cat expected)"
		assert_equal "$(jq '.instructions[].line' asm.json)" \
			"$(cut -d' ' -f1 expected | llvm-symbolizer --output-style=JSON -e hot | jq '.Symbol[-1].Line')"
	done
	assert_equal "$(jq -c '[.instructions[] | select(.text | test("^(call|bl)")) | [.target, .total > 0]]' asm.json)" \
		'[["ping",true],["pong",true]]'
	run -0 cairn annotate --asm ping hot.data
	assert_contains "$output" "<clock_gettime@plt>"
	assert_contains "$output" "; from stir"
}

@test "a source that is moved, newer, shorter or not a file is said to be" {
	own_recording cc -g
	assert_equal "$(state)" found
	mv src moved
	run -65 --separate-stderr cairn annotate --strict uneven
	assert_contains "$stderr" "hot_lines.c was not found: say where the sources are with --source-map"
	[[ $output =~ %\ +$(line_of HEAVY) ]] || fail "$output"
	assert_equal "$(state --source-map "$PWD/src/=moved")" found
	assert_equal "$(state --source-map "$PWD/sr=move")" missing
	mkdir -p "root$PWD" src
	cp -a hot "root$PWD" && cp -a moved "root$PWD/src"
	assert_equal "$(state --sysroot root)" found
	mkfifo src/hot_lines.c
	assert_equal "$(state)" unreadable
	rm src/hot_lines.c
	{ printf '\357\273\277' && sed 's/$/\r/; s/HEAVY/\x1b[2J/' moved/hot_lines.c; } >src/hot_lines.c
	assert_equal "$(state)" newer
	run -0 cairn annotate uneven
	assert_contains "$output" '// \x1b[2J'$'\n'
	head -5 moved/hot_lines.c >src/hot_lines.c
	assert_equal "$(state)" changed
}

@test "a checksum in DWARF 5 decides instead of the time" {
	own_recording clang -gdwarf-5 -gz
	touch src/hot_lines.c
	assert_equal "$(state)" found
	sed -i s/HEAVY/heavy/ src/hot_lines.c
	touch -d 2001-01-01 src/hot_lines.c
	assert_equal "$(state)" changed
}

@test "a rebuilt binary is not disassembled" {
	local id
	for id in sha1 none; do
		own_recording cc -g -Wl,--build-id=$id
		assert_contains "$(cairn annotate --asm alternate)" "<ping>"
		cp -p hot hot.old
		cc -O0 -g -pthread -Wl,--build-id=$id src/hot_lines.c -o hot
		run -0 --separate-stderr cairn annotate --asm --json uneven
		assert_contains "$stderr" "is no longer the file that ran"
		assert_equal "$(jq -c '[.instructions[].text] | unique' <<<"$output")" "[null]"
	done
}

@test "without lines the instructions are shown, and without addresses the reason" {
	own_recording cc
	run -0 --separate-stderr cairn annotate alternate
	assert_contains "$output" "<ping>"
	assert_contains "$stderr" "build with -g"
	echo 'main;hash 3' >plain.folded
	run -0 --separate-stderr cairn annotate --asm hash plain.folded
	assert_contains "$stderr" "the profile has no addresses"
	run -64 cairn annotate
}

@test "a function's lines may be in several files, and namesakes are listed" {
	need_sampling
	echo 'for (volatile long j = 0; j < 40000000; j++);' >body.inc
	printf '%s\n' 'static void spin(void) {' 'for (volatile long i = 0; i < 40000000; i++);' '#include "body.inc"' '}' |
		tee one.c >two.c
	echo 'void two(void); int main(void) { spin(); two(); }' >>one.c
	echo 'void two(void) { spin(); }' >>two.c
	cc -g one.c two.c -o twins
	cairn record -q -- ./twins
	run -64 cairn annotate spin
	assert_contains "$output" spin@two.c
	assert_equal "$(cairn annotate --json spin@two.c |
		jq -c '[.lines[] | select(.self_samples > 2) | [(.file | sub(".*/"; "")), .line]]')" '[["two.c",2],["body.inc",1]]'
	cairn export -o callgrind.out
	assert_equal "$(grep -c '^fi=' callgrind.out)" 2
	run -0 --separate-stderr callgrind_annotate callgrind.out
	assert_equal "$stderr" ""
}

@test "stacks has perf's run-time addresses, also after a fork, and llvm-symbolizer's frames" {
	need_sampling
	cat >forks.c <<'END'
#include <sys/wait.h>
#include <unistd.h>
int main(void) { int child = fork(); for (volatile long i = 0; i < 30000000; i++); return child && wait(0) < 0; }
END
	cc -g forks.c -o forks
	perf_record -e cpu-clock:u -o forks.data -- sh -c './forks; ./forks'
	assert_equal "$(cairn stacks --no-inline forks.data | awk '/^0x/ { print $1 }' | sort)" \
		"$(perf script -i forks.data -F ip | awk '{ print "0x" $1 }' | sort)"

	in_recordings
	local address start end file_address
	read -r address _ start end < <(cairn stacks --leaves --focus '^stir$' hot.data | grep -m1 ' ping ')
	assert_equal "$(printf '%016x %016x' "$start" $((end - start)))" "$(nm -S hot | awk '$4 == "ping" { print $1, $2 }')"
	file_address=$((start + (address - start) % 4096))
	assert_equal "$(cairn stacks hot.data | grep -m3 "^$address ")" "$(echo $file_address | llvm-symbolizer --output-style=JSON -e hot |
		jq -r --arg at "$address" '.Symbol[] | "\($at) \(.FunctionName) \(.FileName):\(.Line)"')"
	assert_equal "$(cairn stacks hot.data | grep -c '^--$')" "$(perf script -i hot.data -G -F tid | wc -l)"
}

@test "stacks repeats summed samples and keeps names harmless" {
	printf 'main;\033evil 2\n' >plain.folded
	assert_equal "$(cairn stacks plain.folded | paste -sd,)" '0x0 \x1bevil ??:0,0x0 main ??:0,--,0x0 \x1bevil ??:0,0x0 main ??:0,--'
}

@test "arm64 is disassembled by whichever objdump knows it" {
	command -v aarch64-linux-gnu-gcc >/dev/null || skip "needs aarch64-linux-gnu-gcc"
	mkdir root
	aarch64-linux-gnu-gcc -O2 -g -static -pthread "$PROGRAMS/hot_lines.c" -o 'root/a;b'
	local call ping objdump
	read -r call ping < <(aarch64-linux-gnu-objdump -d --disassemble=alternate 'root/a;b' |
		awk '/\tbl\t.*<ping>/ { sub(":", "", $1); print "0x" $1, "0x" $4 }')
	hwpmc_log 10 64 little >log <<-EOF
		0 init 0x601
		1 allocate 1 0x14111 0x80 1000
		2 map 7 0x400000 /a;b 12
		3 sample 7 107 1 0 u $ping $call+4
	EOF
	for objdump in aarch64-linux-gnu-objdump llvm-objdump false; do
		assert_equal "$(OBJDUMP=$objdump cairn annotate --asm --json --sysroot root alternate log |
			jq -r '.instructions[] | select(.total > 0) | "\(.address) \(.text[:3])\(.target) \(.line)"')" \
			"$call bl ping $(line_of PING)"
	done
	assert_contains "$(cairn export --format callgrind --sysroot root log)" "$call $(line_of PING) 1"
	run -0 env PATH=/nowhere "$(command -v cairn)" annotate --asm --sysroot root alternate log
	assert_contains "$output" "needs an objdump for its CPU"
}

@test "an indirect call names its dearest targets among the selected samples" {
	need_sampling
	cc -O0 -g -o app "$PROGRAMS/indirect_calls.c"
	cairn record -q -e page-faults -n 1 -- ./app
	targets() { cairn annotate --asm --json main "$@" | jq -r '.instructions[] | select(.total > .self) | .target'; }
	assert_equal "$(targets)" "fourth, third, second, ..."
	assert_equal "$(targets --ignore '^(fourth|second)$')" "third, first"
}
