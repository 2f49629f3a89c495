#!/usr/bin/env bats
# Names in Linux kernels and their modules.
load helpers
load symbols

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export HOME=$PWD/home
	cat >kallsyms <<-EOF
		0000000000000000 A fixed_percpu_data
		ffffffff81000000 T _text
		ffffffff81000000 T startup
		ffffffff81000100 t __do_sys_read
		ffffffff81000100 T __x64_sys_read
		ffffffff81000140 t \$x
		ffffffff81000200 W weak_hook
		ffffffff81000300 T _etext
		ffffffff81000400 D some_data
		ffffffffc0002080 t snd_probe	[snd_hda]
		ffffffffc0002000 t snd_open	[snd_hda]
		ffffffffc0003000 d snd_table	[snd_hda]
		ffffffffc0004000 t ext4_read	[ext4]
	EOF
}

# names ADDRESSES ARGUMENT...
names() {
	tr ' ' '\n' <<<"$1" | symbolize "${@:2}" | paste -s -d ' '
}

@test "a function lasts until the next symbol, and has the last of its names" {
	assert_equal "$(names "ffffffff810000ff ffffffff81000150 ffffffff810002ff ffffffff81000300 ffffffff81000410" \
		--kernel 0xffffffff81000000 --kallsyms kallsyms)" "startup __x64_sys_read weak_hook ? ?"
	sed 's/$/\r/' kallsyms >windows
	assert_equal "$(names ffffffff81000150 --kernel 0xffffffff81000000 --kallsyms <(cat windows))" __x64_sys_read
}

@test "symbols from another boot move with the kernel" {
	assert_equal "$(names ffffffff9a200110 --functions --kernel 0xffffffff9a200000 --kallsyms kallsyms)" \
		"__x64_sys_read [100-200 :0]"
	assert_equal "$(names ffffffffd9202000 --kernel 0xffffffff9a200000 --kallsyms kallsyms)" "?"
}

@test "each module moves by itself" {
	for path in '[snd_hda]' /lib/modules/6.1.0/snd-hda.ko.xz; do
		assert_equal "$(names "ffffffffc0900010 ffffffffc0900090 ffffffffc0902000" --functions \
			--module 0xffffffffc0900000 --kallsyms kallsyms "$path")" "snd_open [0-80 :0] snd_probe [80-1000 :0] ?"
	done
	assert_contains "$(names ffffffffc0002000 --module 0xffffffffc0002000 --kallsyms kallsyms '[xfs]')" "? problem: missing"
}

@test "an answer tells how far it holds" {
	assert_reach 0x1f00 2048 5 --kernel 0x2000 --kallsyms kallsyms
	assert_reach 0x8f00 9000 6 --module 0x9000 --kallsyms kallsyms '[snd_hda]'
	assert_reach 0x1f00 2048 1 --kernel 0x2000 --release 2.6.32
}

@test "a kallsyms without addresses, or none at all, is reported" {
	sed 's/^[0-9a-f]*/0000000000000000/' kallsyms >hidden
	assert_contains "$(names ffffffff81000150 --kernel 0xffffffff81000000 --kallsyms hidden)" "copy /proc/kallsyms as root"
	run -66 symbolize --kernel 0 --kallsyms gone <<<1
	assert_contains "$output" "cannot open gone"
}

@test "this machine's symbols are used only for its own kernel" {
	base=$(awk '$3 == "_text" || $3 == "_stext" { print $1; exit }' /proc/kallsyms)
	address=$(awk '$3 == "schedule" { print $1 }' /proc/kallsyms)
	for other in "--release 2.6.32" "--release $(uname -r) --foreign"; do
		# shellcheck disable=SC2086
		assert_contains "$(names "$address" --kernel "0x$base" $other)" "? problem: missing: pass --kallsyms"
	done
	if grep -q GNU /sys/kernel/notes; then
		assert_contains "$(names "$address" --kernel "0x$base" --release "$(uname -r)" --build-id 12345678)" "? problem: missing"
	fi
	if ((0x$address)); then
		assert_equal "$(names "$address" --kernel 0 --release "$(uname -r)")" schedule
	else
		assert_contains "$(names ffffffff81000000 --kernel 0 --release "$(uname -r)")" "hides its addresses"
	fi
}

@test "the kallsyms in perf's build-id cache" {
	install -D kallsyms home/.debug/.build-id/12/345678/kallsyms
	assert_equal "$(names ffffffff9a200110 --kernel 0xffffffff9a200000 --build-id 12345678)" __x64_sys_read
}

@test "a vmlinux with the recorded build id gives lines" {
	mkdir -p root/boot
	build_names root/boot/vmlinux-9.9 gcc -no-pie -Wl,--defsym=_text=0x400000
	vmlinux=root/boot/vmlinux-9.9
	read -r start size _ < <(llvm-nm --print-size $vmlinux | grep ' main$')
	offset=$((0x$start - 0x400000))
	address=$(printf %x $((0xffffffff9a200000 + offset)))
	options=(--kernel 0xffffffff9a200000 --release 9.9 --sysroot root)
	assert_equal "$(names "$address" "${options[@]}" --lines --build-id "$(build_id_of $vmlinux)")" \
		"$(llvm_frames $vmlinux <<<"0x$start")"
	assert_equal "$(names "$address" "${options[@]}" --functions --build-id "$(build_id_of $vmlinux)")" \
		"$(printf 'main [%x-%x :0]' $offset $((offset + 0x$size)))"
	assert_contains "$(names "$address" "${options[@]}" --build-id 12345678)" "? problem: missing"
}
