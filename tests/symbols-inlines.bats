#!/usr/bin/env bats
# Inlined calls, files and lines, against llvm-symbolizer.
load helpers
load symbols

# functions_of FILE OPTION...: each distinct function in the frames of FILE.
functions_of() {
	code_addresses "$1" | symbolize --inlines "${@:2}" "$1" | tr '\t' '\n' | sort -u
}

@test "C from gcc and clang, in DWARF 4 and 5" {
	for compiler in gcc clang; do
		for version in 4 5; do
			build_names "$compiler-$version" $compiler -gdwarf-$version
			assert_like_llvm "$compiler-$version" plain_names
		done
	done
}

@test "link-time optimisation inlines across files" {
	build_names gcc gcc -flto -flto-partition=max
	build_names gcc-whole gcc -flto -gdwarf-4
	build_names clang clang -flto -fuse-ld=lld
	for program in gcc gcc-whole clang; do
		assert_like_llvm $program plain_names
		assert_contains "$(functions_of $program --functions)" "from_other_file [0-0 $PROGRAMS/names_other.c:9]"
		assert_equal "$(functions_of $program --functions | grep ^twin | sed -E 's/(\.[0-9]+)? \[\S*//' | sort | xargs)" \
			"twin $PROGRAMS/names.c:25] twin $PROGRAMS/names_other.c:4]"
	done
}

@test "a fixed address, lld, and functions that the linker discarded" {
	build_names fixed gcc -no-pie
	assert_like_llvm fixed plain_names
	# The debug data of this function now says that it starts at 0, and so covers the real code.
	echo 'void discarded(void) { __asm__(".skip 20000"); }' >discarded.c
	build_names lld gcc -fuse-ld=lld -ffunction-sections -Wl,--gc-sections discarded.c
	assert_lacks "$(code_addresses lld | symbolize --inlines --lines lld)" discarded
	assert_contains "$(name_at "$(address_of lld main)" --lines lld)" "main at $PROGRAMS/names.c:"
}

@test "split units" {
	build_names gcc gcc -gsplit-dwarf
	build_names whole gcc
	assert_like_llvm gcc plain_names whole
	clang -O2 -g -gsplit-dwarf -c "$PROGRAMS/names.c" "$PROGRAMS/names_other.c"
	clang -o clang names.o names_other.o
	assert_like_llvm clang plain_names
	rm ./*.dwo
	assert_contains "$(name_at "$(address_of clang main)" --inlines --lines clang)" "main at $PROGRAMS/names.c:"
}

@test "paths are absolute and have one spelling" {
	mkdir build source
	cp "$PROGRAMS"/names{.c,.h,_other.c} source
	for version in 4 5; do
		(cd build && gcc -O2 -gdwarf-$version -o ../program ../source/names.c ./../build/../source/names_other.c)
		assert_equal "$(functions_of program --functions | grep ^scramble)" "scramble [0-0 $PWD/source/names.h:6]"
	done
}

@test "an inlined function has the symbol and file of its out-of-line copy" {
	build_names c gcc
	build_names c-lto gcc -flto -flto-partition=max
	g++ -O2 -g -o gcc "$PROGRAMS/names.cpp"
	g++ -O2 -g -flto -flto-partition=max -o gcc-lto "$PROGRAMS/names.cpp"
	clang++ -O2 -g -o clang "$PROGRAMS/names.cpp"
	for program in c c-lto gcc gcc-lto clang; do
		functions_of $program --symbols --functions | grep both_ways >found
		assert_equal "$(wc -l <found) $(grep -c '\[0-0 ' found)" "2 1"
		assert_equal "$(sed -E 's/\[[0-9a-f-]+ //' found | sort -u | wc -l)" 1
	done

	for program in gcc gcc-lto; do
		functions=$(functions_of $program)
		assert_contains "$functions" $'\nshapes::only_inlined\n'
		assert_contains "$functions" "shapes::(anonymous namespace)::Hidden::method"
		assert_contains "$functions" "shapes::work::{lambda}::operator()"
		assert_contains "$functions" "shapes::Box<int>::open() const"
	done
	assert_contains "$(functions_of clang)" "shapes::only_inlined(int)"
	for program in gcc gcc-lto clang; do
		assert_like_llvm $program only_positions
	done
}

@test "without inlines, the line is that of the outermost call" {
	build_names program gcc
	code_addresses program >addresses
	assert_equal "$(symbolize --lines program <addresses | plain_names)" \
		"$(llvm_frames program <addresses | sed 's/.*\t//' | plain_names)"
}

@test "an answer tells how far it holds" {
	build_names c gcc
	assert_reach 0 8192 50 c
	assert_reach 0 8192 100 --inlines c
	g++ -O2 -g -o cpp "$PROGRAMS/names.cpp"
	assert_reach 0 12288 600 --inlines cpp
}

@test "32-bit and big-endian files" {
	for target in i386-linux-gnu armv7-linux-gnueabihf powerpc-linux-gnu aarch64_be-linux-gnu; do
		clang --target=$target -O2 -g -gz -fPIC -shared -nostdlib -fuse-ld=lld -o $target "$PROGRAMS/names_other.c"
		assert_like_llvm $target plain_names
	done
}

@test "a relocatable object is laid out from address 0, also in its debug file" {
	gcc -O2 -g -ffunction-sections -falign-functions=64 -fno-asynchronous-unwind-tables -c -o module.ko \
		"$PROGRAMS/names_other.c"
	expected="twin at $PROGRAMS/names_other.c:6
from_other_file at $PROGRAMS/names_other.c:11
other_twin at $PROGRAMS/names_other.c:16"
	assert_equal "$(printf '%s\n' 1 41 81 | symbolize --lines module.ko)" "$expected"

	mkdir -p root/boot root/usr/lib/debug/boot
	objcopy --only-keep-debug module.ko root/usr/lib/debug/boot/module.ko.debug
	objcopy --strip-debug module.ko root/boot/module.ko
	assert_equal "$(printf '%s\n' 1 41 81 | symbolize --lines --foreign --sysroot root /boot/module.ko)" "$expected"
}
