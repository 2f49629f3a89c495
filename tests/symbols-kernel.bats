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

# unnamed_profile PATH BUILD_ID: a pprof file with one sample, 0x110 bytes into an image at 0xffffffff81000000.
unnamed_profile() {
	python3 - "$@" <<-'EOF'
		import sys
		def varint(n):
		    return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)
		def message(*fields):
		    return b"".join(varint(key << 3) + varint(value) if isinstance(value, int)
		                    else varint(key << 3 | 2) + varint(len(value)) + value for key, value in fields)
		base = 0xffffffff81000000
		sys.stdout.buffer.write(message(
		    (1, message((1, 1), (2, 2))), (2, message((1, 1), (2, 1))),
		    (3, message((1, 1), (2, base), (3, base + 0x1000), (5, 3), (6, 4))),
		    (4, message((1, 1), (2, 1), (3, base + 0x110))),
		    *((6, text.encode()) for text in ["", "samples", "count", *sys.argv[1:]])))
	EOF
}

# Two kernels and a module, none of them named yet.
merge_kernels() {
	unnamed_profile '[kernel.kallsyms]' 11111111 >first.pb
	unnamed_profile '[kernel.kallsyms]' 22222222 >second.pb
	unnamed_profile /lib/modules/ext4.ko 33333333 >module.pb
	cairn export -o merged.cairn first.pb second.pb module.pb
}

@test "each kernel of a merged profile has its own symbols, and its modules none" {
	merge_kernels
	install -D kallsyms home/.debug/.build-id/11/111111/kallsyms
	run -0 --separate-stderr cairn export --format folded --debug-dir . merged.cairn
	assert_equal "$(grep -c '^__x64_sys_read.* 1$' <<<"$output") ${#lines[@]}" "1 3"
	sed s/sys_read/sys_write/ kallsyms | install -D /dev/stdin home/.debug/.build-id/22/222222/kallsyms
	run -0 --separate-stderr cairn export --format folded --debug-dir . merged.cairn
	assert_equal "$(grep -oE '(sys|ext4)_[a-z]+' <<<"$output" | sort | xargs)" "sys_read sys_write"
	# shellcheck disable=SC2154
	assert_contains "$stderr" "does not say which one a module ran in"
}

@test "one kallsyms does not name several kernels" {
	merge_kernels
	run -0 cairn export --format folded --kallsyms kallsyms merged.cairn
	assert_lacks "$output" sys_read
	assert_contains "$output" "--kallsyms can describe only one"
}

@test "a kallsyms from a pipe names every input" {
	unnamed_profile '[kernel.kallsyms]' 11111111 >one.pb
	assert_equal "$(cairn export --format folded --kallsyms <(cat kallsyms) one.pb one.pb | sed 's/_\[k]//')" "__x64_sys_read 2"
	assert_equal "$(cairn diff --kallsyms <(cat kallsyms) one.pb one.pb)" "$(cairn diff --kallsyms kallsyms one.pb one.pb)"
}
