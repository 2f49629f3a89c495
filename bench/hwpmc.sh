# shellcheck shell=bash
# How fast a hwpmc log is read, and whether that holds as it grows. The logs are generated: eight CPUs whose buffers
# overlap in time, with chains of 8 to 23 frames through a kernel of 4,096 functions. One call of each
# function is hot, as in real profiles, except in the flat log, where every path is as likely as any other.
source bench/common.sh

SMALL=${CAIRN_BENCH_HWPMC_SAMPLES:-200000}
LARGE=$((10 * SMALL))
KERNEL=0xffffffff80200000
root=$DATA/hwpmc-root

mkdir -p "$root/boot/kernel"
awk 'BEGIN { for (i = 0; i < 4096; i++) printf ".type f%d, %%function\nf%d: .skip 256\n.size f%d, 256\n", i, i, i }' |
	llvm-mc -triple x86_64-freebsd -filetype obj -o "$root/kernel.o"
ld.lld -e $KERNEL -Ttext=$KERNEL -o "$root/boot/kernel/kernel" "$root/kernel.o"

# generate NAME SAMPLES FAVOUR
generate() {
	[ -s "$DATA/$1-$2.pmclog" ] || hwpmc_log 10 64 little >"$DATA/$1-$2.pmclog" <<-EOF
		0 init 0x92
		1 allocate 1 106 0x280 65536
		2 map -1 $KERNEL /boot/kernel/kernel
		3 busy $2 1 $KERNEL $KERNEL+0x100000 $3
	EOF
}
generate hot "$SMALL" 70
generate hot $LARGE 70
generate flat $LARGE 0

heading "hwpmc logs"
timed "cairn report, $SMALL samples" cairn report --sysroot "$root" "$DATA/hot-$SMALL.pmclog"
small=$SECONDS_TAKEN
timed "cairn report, $LARGE samples" cairn report --sysroot "$root" "$DATA/hot-$LARGE.pmclog"
target "samples a second" "$(calc "$LARGE / $SECONDS_TAKEN / 1e6" 1)" 'at least' 2 M
target "time for ten times the log" "$(calc "$SECONDS_TAKEN / $small" 1)" 'at most' 12 x
timed "the same without the kernel's file" cairn report "$DATA/hot-$LARGE.pmclog"
timed "the same with no hot paths" cairn report --sysroot "$root" "$DATA/flat-$LARGE.pmclog"
target "samples a second, with no hot paths" "$(calc "$LARGE / $SECONDS_TAKEN / 1e6" 1)" 'at least' 2 M
