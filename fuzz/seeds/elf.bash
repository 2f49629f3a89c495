# Small ELF files of several CPUs, with each way of storing symbols, DWARF and unwind rules.

# build_elf OUTPUT CPU OPTION...
build_elf() {
	clang --target="$2-linux-gnu" -x c -O1 -fPIC -fno-ident -fasynchronous-unwind-tables "${@:3}" \
		-fdebug-compilation-dir=/src -c -o "$1.o" - <"$SEEDS/program.c"
	ld.lld -shared --build-id -z max-page-size=16 -z norelro --hash-style=gnu --eh-frame-hdr -o "$1" "$1.o"
	if [ "$1" = relocatable ]; then mv "$1.o" "$1"; else rm "$1.o"; fi
}

jitdump() {
	numbers 4 0x4a695444 1 40 62 0 7 && numbers 8 0 0
	numbers 4 2 71 && numbers 8 0 0x1000 2 0x1000 && numbers 4 10 0 && text a.js 5
	numbers 8 0x1010 && numbers 4 20 0 && printf ff00
	numbers 4 0 64 && numbers 8 5 0 0x1000 0x1000 0x80 1 && text first
	numbers 4 0 64 && numbers 8 20 0 0x1040 0x1040 0x80 2 && text second
	numbers 4 1 64 && numbers 8 50 0 0x1100 0x1000 0x1100 0x80 1
}

make_symbol_seeds() {
	build_elf dwarf5 x86_64 -gdwarf-5 -ffunction-sections
	build_elf dwarf4-i386 i386 -gdwarf-4
	build_elf big-endian powerpc64 -gdwarf-4
	build_elf arm64 aarch64 -gdwarf-5
	build_elf relocatable x86_64 -gdwarf-4
	build_elf c++ x86_64 -gdwarf-5 -x c++
	llvm-objcopy --redefine-sym leaf=leaf.lto_priv.0.isra.1 --redefine-sym work=work.llvm.42.cold dwarf5 suffixes
	llvm-objcopy --compress-debug-sections=zlib dwarf5 compressed
	llvm-objcopy --strip-all dwarf5 stripped
	llvm-objcopy --only-keep-debug --strip-debug dwarf5 - | xz >mini.xz
	llvm-objcopy --add-section .gnu_debugdata=mini.xz --add-gnu-debuglink=mini.xz stripped mini-debug
	rm mini.xz
	jitdump | to_bytes >jit.dump
	BIG_ENDIAN=1 jitdump | to_bytes >big-endian.dump
	printf '%s\n' '1000 100 old' '0x1040 20 JS:*fib app.js:1:13' '1100 80 _ZN3app4workEi' >perf.map
	printf '%s\n' '0000000000001000 T _text' '0000000000001040 t read' '0000000000001080 D data' \
		$'0000000000002000 t attach\t[disk]' $'0000000000002100 W detach\t[disk]' >kallsyms
}

make_unwind_seeds() {
	local cpu file i state=''
	for cpu in x86_64 i386 aarch64; do
		build_elf $cpu $cpu
		build_elf $cpu-no-rules $cpu -fno-asynchronous-unwind-tables -fno-omit-frame-pointer
	done
	build_elf debug-frame x86_64 -fno-asynchronous-unwind-tables -gline-tables-only
	build_elf signed aarch64 -mbranch-protection=standard
	for ((i = 0; i < 128; i++)); do state+=$(printf %04x $((i * i * 7919 & 0xfbff))); done
	for file in *; do to_bytes <<<"$state" >>"$file"; done
}
