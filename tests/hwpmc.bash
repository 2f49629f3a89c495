# A small FreeBSD machine's files, built for any CPU, and the pieces of scripts for hwpmc_log.

# functions NAME...: assembly for functions of 64 bytes each.
functions() {
	local name
	for name in "$@"; do
		printf '.globl %s\n.type %s, %%function\n%s:\n.skip 64\n.size %s, 64\n' "$name" "$name" "$name" "$name"
	done
}

# build_root DIR TRIPLE LINKER KERNEL_ADDRESS
build_root() {
	local root=$1 triple=$2 linker=$3 kernel=$4 name
	mkdir -p "$root"/{bin,lib,libexec,boot/kernel,boot/modules,obj}
	for name in '_start main parse hash' 'copy fill' 'deflate inflate' 'rtld_start bind' 'btext syscall vm_fault' \
		'drv_attach drv_intr'; do
		# shellcheck disable=SC2086
		{ printf '.section .rodata\n.skip 6000\n.text\n' && functions $name; } |
			llvm-mc -triple "$triple" -filetype obj -o "$root/obj/${name%% *}.o"
	done
	local link=("$linker" --build-id -z noexecstack) dynamic=(--dynamic-linker /libexec/ld-elf.so.1)
	"${link[@]}" -shared -o "$root/lib/libc.so.7" "$root/obj/copy.o"
	"${link[@]}" -shared -o "$root/lib/libz.so.6" "$root/obj/deflate.o"
	"${link[@]}" -shared -e rtld_start -o "$root/libexec/ld-elf.so.1" "$root/obj/rtld_start.o"
	"${link[@]}" "${dynamic[@]}" -o "$root/bin/fixed" "$root/obj/_start.o" "$root/lib/libc.so.7"
	"${link[@]}" "${dynamic[@]}" -pie -o "$root/bin/pie" "$root/obj/_start.o" "$root/lib/libc.so.7"
	"${link[@]}" -pie --no-dynamic-linker -o "$root/bin/static-pie" "$root/obj/_start.o"
	local base=--image-base
	[ "$linker" = ld.lld ] || base=-Ttext-segment
	"${link[@]}" -e btext "$base=$kernel" -o "$root/boot/kernel/kernel" "$root/obj/btext.o"
	"${link[@]}" -shared -o "$root/boot/modules/shared.ko" "$root/obj/drv_attach.o"
	# Laid out in order: 64 bytes of code, 100 of data, and then more code at the next multiple of 256.
	{ functions ipf_init && printf '.section .rodata\n.skip 100\n.section .text.hot,"ax"\n.balign 256\n' &&
		functions ipf_check; } | llvm-mc -triple "$triple" -filetype obj -o "$root/boot/kernel/ipl.ko"
}

# symbol FILE NAME: its address in the file under $root.
symbol() {
	# shellcheck disable=SC2154
	llvm-nm "$root$1" | awk -v name="$2" '$3 == name { print "0x" $1 }'
}

# code_page FILE [PAGE_SIZE]: the file's address at which its executable mapping begins.
code_page() {
	local address
	address=$(llvm-readelf -lW "$root$1" | awk '$1 == "LOAD" && / E / { print $3; exit }')
	printf '0x%x\n' $((address & -${2:-4096}))
}

# stacks LOG [OPTION...]: its folded stacks with counts of samples, sorted.
stacks() {
	cairn export --format folded --samples "$@" | LC_ALL=C sort
}
