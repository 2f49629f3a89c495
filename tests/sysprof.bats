# Captures that libsysprof wrote. tests/unit/sysprof_test.c covers what they lack.
load helpers

@test "real captures have as many samples as Sysprof finds" {
	check_corpus sysprof
}

@test "embedded symbols name a process, its forked child and the kernel" {
	need_corpus
	run -0 --separate-stderr cairn export --format folded --sysroot . --split process "$CAIRN_CORPUS/sysprof/symbols.syscap"
	grep -qE '^work.*29312.*;main;run;(descend;)+mix ' <<<"$output"
	grep -qE '^work.*29317.*;mix ' <<<"$output"
	grep -qE ';run;__read;entry_SYSCALL_64_after_hwframe;do_syscall_64;.*read_zero ' <<<"$output"
}

@test "a gzipped kallsyms and a jitmap name their frames" {
	need_corpus
	run -0 --separate-stderr cairn export --format folded "$CAIRN_CORPUS/sysprof/kallsyms-jitmap.syscap"
	assert_contains "$output" 'outer (demo.js:1);inner (demo.js:7) 5'
	assert_contains "$output" ';ksys_read;vfs_read;read_zero '
}

@test "a capture without frames is an empty profile" {
	need_corpus
	run -0 cairn report "$CAIRN_CORPUS/sysprof/header-only.syscap"
}
