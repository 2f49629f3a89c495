#!/usr/bin/env bats
# Symbol tables, PLT stubs, stripped code and segments.
load helpers
load symbols

# names_in FILE FIRST COUNT: the function, with its bounds, at each change along COUNT bytes.
names_in() {
	seq $((0x$2)) $((0x$2 + $3 - 1)) | awk '{ printf "%x\n", $1 }' | symbolize "$1" | uniq -c | awk '{ print $2, $1 }'
}

# assert_stubs FILE NAME...: each place where FILE's function "caller" calls has the next of these names.
assert_stubs() {
	assert_equal "$(llvm-objdump --disassemble-symbols=caller --no-show-raw-insn "$1" |
		awk '$2 ~ /^(call[lq]?|bl)$/ && !/<caller|get_pc_thunk/ { print $3 }' | symbolize "$1" | xargs)" "${*:2}"
}

write_caller() {
	cat >caller.c <<-'EOF'
		void first(void), second(void), third(void);
		static void chosen(void) {}
		static void (*resolve(void))(void) { return chosen; }
		__attribute__((visibility("hidden"))) void indirect(void) __attribute__((ifunc("resolve")));
		void *caller(void) { first(); second(); third(); indirect(); return third; }
	EOF
}

@test "every function has the name and bounds that nm gives" {
	for options in "" -no-pie -fuse-ld=lld; do
		build_names program gcc $options
		llvm-nm --print-size program | awk '$2 !~ /^0*$/ && $3 ~ /^[tT]$/ && $4 !~ /_work$|^wk$/' >symbols
		while read -r start size _ name; do
			printf '%x\n' $((0x$start)) $((0x$start + 0x$size - 1)) >&3
			printf '%s [%x-%x :0]\n' "$name" $((0x$start)) $((0x$start + 0x$size)) | sed p
		done <symbols >expected 3>addresses
		assert_equal "$(grep -c '^twin ' expected)" 4
		assert_equal "$(symbolize --functions program <addresses)" "$(cat expected)"
	done
}

@test "labels, nested symbols and versions" {
	cat >code.s <<-'EOF'
		.text
		.globl outer, versioned
		.type outer, %function
		.type nested, %function
		.type versioned, %function
		outer: .skip 4
		inner_label: .skip 4
		nested: .skip 4
		.size nested, 4
		.skip 4
		.size outer, 16
		.skip 2
		label: .skip 6
		versioned: .skip 8
		.size versioned, 8
		.symver versioned, api_function@@V2
		last_label: .skip 3
	EOF
	echo 'V2 { global: *; };' >versions
	gcc -shared -nostdlib -Wl,--version-script=versions -o code.so code.s
	assert_equal "$(names_in code.so "$(address_of code.so outer@@V2)$(address_of code.so outer)" 36 | xargs)" \
		"outer 8 nested 4 outer 4 ? 2 label 6 api_function 8 last_label 3 ? 1"
	assert_reach 0 8192 12 code.so
}

@test "Arm's mapping symbols and Thumb bit" {
	printf '%s\n' .thumb .thumb_func 'first: nop' nop '.size first, 4' .thumb_func 'second: nop' nop '.word 1' >code.s
	clang --target=armv7-linux-gnueabihf -shared -nostdlib -fuse-ld=lld -o code.so code.s
	start=$(llvm-objdump --section-headers code.so | awk '$2 == ".text" { print $4 }')
	assert_equal "$(names_in code.so "$start" 12 | xargs)" "first 4 second 8"
}

@test "C++ and Rust symbols are demangled" {
	symbols=(_ZN6shapes4workEi _ZN4core3fmt5write17h0123456789abcdefE _RNvNtCs1234_7mycrate3foo3bar _Znot)
	printf '%s: nop\n' "${symbols[@]}" >code.s
	gcc -shared -nostdlib -o code.so code.s
	assert_equal "$(for symbol in "${symbols[@]}"; do address_of code.so "$symbol"; done | symbolize code.so)" \
		$'shapes::work(int)\ncore::fmt::write\nmycrate::foo::bar\n_Znot'
}

@test "PLT stubs of GNU ld" {
	[ "$(uname -m)" = x86_64 ] || skip "this GNU ld is not for x86"
	write_caller
	for options in -m64 "-m64 -Wl,-z,now" "-m64 -Wl,-z,ibtplt" -m32 "-m32 -Wl,-z,ibtplt"; do
		# shellcheck disable=SC2086
		gcc $options -O1 -fPIC -shared -nostdlib -o caller.so caller.c
		assert_stubs caller.so first@plt second@plt third@plt indirect@plt
		start=$(llvm-objdump --section-headers caller.so | awk '$2 == ".plt" { print $4 }')
		assert_equal "$(names_in caller.so "$start" 64 | sort | xargs)" ".plt 16 first@plt 16 indirect@plt 16 second@plt 16"
	done
	echo 'void first(void) {} void second(void) {} void third(void) {}' >callees.c
	gcc -O1 -static -nostdlib -Wl,-e,caller -o static caller.c callees.c
	assert_stubs static first second third indirect@plt
}

@test "PLT stubs of lld" {
	write_caller
	for options in x86_64-linux "x86_64-linux -fcf-protection" i386-linux aarch64-linux \
		"aarch64-linux -mbranch-protection=standard"; do
		# shellcheck disable=SC2086
		clang --target=$options -O1 -fPIC -shared -nostdlib -fuse-ld=lld -o caller.so caller.c
		assert_stubs caller.so first@plt second@plt third@plt indirect@plt
	done
}

@test "stripped code has the bounds that .eh_frame gives" {
	for options in "" -Wl,--no-eh-frame-hdr "-no-pie -fuse-ld=lld"; do
		# shellcheck disable=SC2086
		build_names whole gcc -Wl,--export-dynamic-symbol=main $options
		strip -o program whole
		read -r start size _ < <(llvm-nm --print-size whole | grep ' work$')
		assert_equal "$(name_at "$(printf %x $((0x$start + 5)))" --functions --inlines program)" \
			"$(printf 'program+0x%x [%x-%x :0]\nproblem: no symbols' $((0x$start)){,} $((0x$start + 0x$size)))"
		assert_equal "$(name_at "$(address_of whole main)" program)" main
		assert_reach $((0x$start - 2048)) 4096 50 program
	done
}

@test "the start of an executable mapping is found in each linker's layout" {
	for options in "" -no-pie -fuse-ld=lld "-no-pie -fuse-ld=lld" -Wl,-z,noseparate-code; do
		# shellcheck disable=SC2086
		build_names program gcc $options
		read -r _ offset address _ size _ < <(llvm-readelf --segments program | grep 'LOAD.*R E')
		length=$(((offset % 4096 + size + 4095) / 4096 * 4096))
		assert_equal "$(name_at "$(printf %x $((offset & -4096)))" --mappings $length program)" \
			"$(printf %x $((address & -4096)))"
		assert_equal "$(name_at 900000 --mappings 4096 program)" "?"
	done
}

@test "this machine's vDSO is used only for this machine's kernel" {
	seq 0 16 16384 | awk '{ printf "%x\n", $1 }' >addresses
	run -0 symbolize --release "$(uname -r)" '[vdso]' <addresses
	assert_contains "$output" clock_gettime
	assert_lacks "$output" problem
	assert_equal "$(symbolize --release 2.6.32 '[vdso]' <addresses | uniq)" $'?\nproblem: missing'
	assert_equal "$(symbolize --release "$(uname -r)" --build-id 1234abcd '[vdso]' <addresses | uniq)" $'?\nproblem: missing'
}

@test "a damaged file never crashes" {
	build_names program gcc -gdwarf-5
	code_addresses program | sed -n '1~7p' >addresses
	size=$(stat -c %s program)
	RANDOM=1
	for round in $(seq 40); do
		cp program damaged
		for _ in 1 2 3 4; do
			head -c $((RANDOM % 4 + 1)) /dev/zero | tr '\0' '\377' |
				dd of=damaged bs=1 seek=$((size - 1 - RANDOM % 7000)) conv=notrunc status=none
		done
		[ $((round % 10)) -ne 0 ] || truncate -s $((RANDOM % size)) damaged
		symbolize --inlines --lines damaged <addresses >got
		[ "$(wc -l <got)" -ge "$(wc -l <addresses)" ]
	done
}

@test "aliases that would demangle to gigabytes are compared as they are" {
	# Each template argument holds the one before it twice.
	arguments=1A1BIS0_S0_E
	for earlier in {2..9} {A..Z} 10; do
		arguments+=S1_IS${earlier}_S${earlier}_E
	done
	cat >aliases.c <<-EOF
		void f(void) __asm__("_Z1fI${arguments}Evv");
		void f(void) {}
		void g(void) __asm__("_Z4longI${arguments}Evv") __attribute__((alias("_Z1fI${arguments}Evv")));
	EOF
	gcc -shared -o aliases.so aliases.c
	assert_equal "$(name_at "$(address_of aliases.so "_Z1fI${arguments}Evv")" aliases.so)" "_Z4longI${arguments}Evv"
}
