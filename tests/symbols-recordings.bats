#!/usr/bin/env bats
# Names in real recordings, from perf record to cairn report.
load helpers
load symbols

setup() {
	need_sampling
	cd "$BATS_TEST_TMPDIR" || return
	export HOME=$PWD/home
	mkdir home
}

record() {
	perf_record -e cpu-clock:u -c 250000 -o perf.data "$@" >/dev/null
}

# reported OPTION...: the names of the functions with self cost.
reported() {
	cairn report --json "$@" perf.data 2>warnings | jq -r '.rows[] | select(.self > 0) | .name'
}

# assert_like_perf IMAGES: in the images that match, each function's self cost is what perf report finds.
# The PLT is left out: perf may count it with _init.
assert_like_perf() {
	perf report -i perf.data --stdio --no-children --no-inline -g none -F period,dso,sym -t $'\t' 2>/dev/null |
		awk -F ' *\t *' -v images="$1" '!/^#/ && $2 ~ images { sub(/^\[.\] /, "", $3); sub(/@@?GLIBC.*| *$/, "", $3); cost[$3] += $1 }
			END { for (name in cost) printf "%s %.0f\n", name, cost[name] }' | grep -v -e ^0x -e @plt -e '^_init ' | sort >expected
	cairn report --json --no-inline perf.data | jq -r --arg images "$1" '
		[.rows[] | select(.self > 0 and (.image // "" | test($images)))] | group_by(.name)[] |
		"\(.[0].name) \(map(.self) | add)"' | grep -v -e '+0x' -e '[@.]plt' -e '^\[' -e '^_init ' | sort >got
	[ -s expected ]
	diff expected got
}

@test "self costs equal perf report's, with each linker" {
	for options in "" "-no-pie -flto" -fuse-ld=lld; do
		# shellcheck disable=SC2086
		build_names program gcc $options
		record -- ./program 10
		assert_like_perf 'program$|libc\.so'
		assert_contains "$(cat got)" "work "
		assert_contains "$(reported)" scramble
	done
}

@test "a rebuilt program is reported as stale, and found again wherever a copy is" {
	build_names program gcc
	record -- ./program 5
	install -D program "root$PWD/program"
	install -D program copies/program
	perf buildid-cache --add program
	mv home/.debug cache
	build_names program gcc -O0

	assert_lacks "$(reported)" twin
	assert_contains "$(cat warnings)" "program"
	run -65 cairn report --strict perf.data
	assert_contains "$(reported --sysroot root)" scramble
	assert_contains "$(reported --debug-dir copies)" scramble
	mv cache home/.debug
	assert_contains "$(reported)" scramble
}

@test "a rebuilt program is noticed without a build id too" {
	build_names program gcc -Wl,--build-id=none
	record -- ./program 5
	assert_contains "$(reported)" scramble
	build_names program gcc -O0 -Wl,--build-id=none
	assert_lacks "$(reported --no-inline)" work
	run -65 cairn report --strict perf.data
}

@test "a debug file names a saved profile afterwards" {
	build_names program gcc
	mkdir debug
	objcopy --only-keep-debug program debug/program.debug
	strip program
	record -- ./program 5
	expected=$(cairn export --format folded --debug-dir debug perf.data 2>/dev/null)
	assert_contains "$expected" "work;stir;scramble "
	assert_contains "$(reported)" program+0x
	assert_contains "$(cat warnings)" --debug-dir

	cairn export -o stripped.cairn perf.data
	mv program elsewhere
	cairn export -o missing.cairn perf.data
	mv elsewhere program
	for saved in stripped.cairn missing.cairn; do
		assert_equal "$(cairn export --format folded --debug-dir debug $saved 2>/dev/null)" "$expected"
	done
}

@test "kernel self costs equal perf report's, also from a copy of kallsyms" {
	grep -qv -m 1 '^0000000' /proc/kallsyms || skip "kernel addresses are hidden"
	perf_record -e cpu-clock:k -c 250000 -o perf.data -- dd if=/dev/urandom of=/dev/null bs=64 count=300000 status=none ||
		skip "the kernel cannot be sampled"
	assert_like_perf 'kernel\.kallsyms'
	sed 's/ \([tT]\) \([a-z]\)/ \1 copied_\2/' /proc/kallsyms >kallsyms
	assert_contains "$(reported --kallsyms kallsyms)" copied_
}

@test "node's perf map and jitdump" {
	printf '%s\n' 'function fibonacci(n) {' '  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);' '}' \
		'fibonacci(35);' 'require("fs").writeFileSync("pid", String(process.pid));' >fib.js
	record -- node fib.js
	assert_lacks "$(reported)" fibonacci
	assert_contains "$(cat warnings)" --perf-basic-prof

	record -- node --perf-basic-prof fib.js
	names=$(reported)
	rm "/tmp/perf-$(cat pid).map"
	assert_contains "$names" "fibonacci $PWD/fib.js:1"

	record -k mono -- node --perf-prof fib.js
	assert_contains "$(reported)" "fibonacci $PWD/fib.js:1"
	assert_contains "$(reported --group-by line)" "fib.js:2"
}
