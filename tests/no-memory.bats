#!/usr/bin/env bats
# Each allocation fails in turn, those of the libraries too.
load helpers
load hostile

setup_file() {
	make_seeds
	# With tail calls, LeakSanitizer still knows the dynamic linker's own allocations.
	cc -O2 -D_GNU_SOURCE -shared -fPIC -o "$BATS_FILE_TMPDIR/starve.so" "$PROGRAMS/starve.c"
}

# starved COMMAND ARGUMENT...: sanitizers make a run twenty times as slow, so with them only some allocations fail.
starved() {
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 LC_ALL=C \
		starve "$BATS_FILE_TMPDIR/starve.so" "${STARVE_STEP:-$((${CAIRN_SANITIZED:-0} ? 23 : 1))}" \
		cairn "$1" -o out --sysroot "$ROOT" "${@:2}" || fail "in: cairn $*"
}

@test "every loader" {
	# DWARF has a test of its own.
	cp -r "$ROOT" root
	for file in root/{program,lib/*,boot/kernel/*}; do llvm-objcopy --strip-debug "$file"; done
	for file in perf/{file,compressed}.data cairn/file.cairn hwpmc/{10,ibs}.log pprof-sysprof/{little.syscap,packed.pb.gz} \
		text/{folded.gz,dtrace.zst,bpftrace.txt,perf-script.txt,pmcstat.txt}; do
		ROOT=$PWD/root starved export --format cairn "$SEEDS/$file"
	done
}

@test "symbols, DWARF and unwinding" {
	work=$(offset_of "$ROOT/program" work)
	write_profile profile /program $((work + 30)) $((work + 60))
	# libdw does not check every allocation, and leaks after some that it does.
	STARVE_MAY_CRASH=1 ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 starved export --format cairn profile
	assert_contains "$(cairn report --sysroot "$ROOT" profile)" inner
}

@test "every view" {
	input=$SEEDS/text/perf-script.txt
	for view in info 'info --json' 'report --json --group-by line' 'calltree --split thread' \
		'callgraph --json' 'function a --short-names'; do
		# shellcheck disable=SC2086
		starved $view "$input"
	done
	starved diff "$input" "$input"
	# glibc's regcomp() leaks when it fails.
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 starved report --focus a --hide b "$input"
}

@test "every export" {
	for format in $(file_formats); do
		starved export --format "$format" "$SEEDS/text/pmcstat.txt" "$SEEDS/text/pmcstat.txt"
	done
}
