# The unwinder against stacks that are known exactly: at every instruction on x86, and under emulation on aarch64.
load helpers

# steps PERCENT [OPTION...] PROGRAM: no stack is wrong, and at least PERCENT are complete.
steps() {
	[ "$(uname -sm)" = "Linux x86_64" ] || skip "needs x86-64 Linux"
	local steps complete wrong
	unwind_steps "${@:2}" >counts
	read -r steps complete wrong <counts
	assert_between "$steps" 300 1000000
	assert_equal "$wrong wrong" "0 wrong"
	assert_between "$((complete * 10000 / steps))e-2" "$1" 100
}

# on_arm OPTION...: every sample of a program built with these options is complete, and as libgcc sees it.
on_arm() {
	local lib=/usr/aarch64-linux-gnu/lib
	hash qemu-aarch64 aarch64-linux-gnu-gcc || skip "needs qemu and a cross compiler"
	aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2 "$@" -o program "$PROGRAMS/snapshots_arm.c"
	qemu-aarch64 -singlestep $lib/ld-linux-aarch64.so.1 --library-path $lib "$PWD/program" >maps
	assert_equal "$(unwind_snapshots maps snapshots)" "400 400 0"
}

@test "a dynamic program, from the loader's first instruction to the last destructor" {
	gcc -O2 -o program "$PROGRAMS/frames.c"
	steps 99.9 ./program
}

@test "a static program" {
	gcc -O2 -static -o program "$PROGRAMS/frames.c"
	steps 99.9 ./program
}

@test "a program from clang and lld, with frame pointers" {
	clang -O2 -fno-omit-frame-pointer -static -fuse-ld=lld -o program "$PROGRAMS/frames.c"
	steps 99.9 ./program
}

@test "rules in .debug_frame" {
	gcc -O2 -g -fno-asynchronous-unwind-tables -static -o program "$PROGRAMS/frames.c"
	steps 99.9 ./program
}

@test "code without any rules is read, or else truncated" {
	gcc -O2 -fno-asynchronous-unwind-tables -static -o program "$PROGRAMS/frames.c"
	steps 90 ./program
}

@test "musl, which has no rules" {
	command -v musl-gcc >/dev/null || skip "needs musl-gcc"
	musl-gcc -O2 -static -o program "$PROGRAMS/frames.c"
	steps 90 ./program
}

@test "a 32-bit program" {
	gcc -m32 -O2 -static -nostdlib -fno-stack-protector -o program "$PROGRAMS/frames_bare.c" || skip "gcc has no -m32"
	./program || skip "32-bit programs do not run here"
	steps 95 ./program
}

@test "with only the stack pointer and program counter, stacks are truncated but never wrong" {
	gcc -O2 -static -o program "$PROGRAMS/frames.c"
	steps 80 -b ./program
}

@test "the kernel's chain goes on past the copy only through functions with frame pointers" {
	gcc -O2 -fno-omit-frame-pointer -static -o program "$PROGRAMS/frames.c"
	steps 0 -k ./program
	# With no C library in between, it leads all the way to the entry.
	gcc -O0 -static -nostdlib -fno-stack-protector -o bare "$PROGRAMS/frames_bare.c"
	steps 95 -k ./bare
}

@test "frame pointers in a missing file never skip a caller" {
	gcc -O2 -fno-omit-frame-pointer -static -o gone "$PROGRAMS/frames.c"
	steps 0 -m gone ./gone
}

@test "aarch64: leaves, the PLT, threads and signal frames" {
	on_arm
}

@test "aarch64: signed return addresses, without frame pointers" {
	on_arm -mbranch-protection=pac-ret+leaf -fomit-frame-pointer
}
