# shellcheck shell=bash
# How fast a hwpmc log is read, and whether that holds as it grows. The logs are generated: eight CPUs whose buffers
# overlap in time, with chains of 8 to 23 frames through a kernel of 4,096 functions.
source bench/common.sh

SMALL=${CAIRN_BENCH_HWPMC_SAMPLES:-400000}
LARGE=$((10 * SMALL))
KERNEL=0xffffffff80200000
root=$DATA/hwpmc-root

mkdir -p "$root/boot/kernel"
awk 'BEGIN { for (i = 0; i < 4096; i++) printf ".type f%d, %%function\nf%d: .skip 256\n.size f%d, 256\n", i, i, i }' |
	llvm-mc -triple x86_64-freebsd -filetype obj -o "$root/kernel.o"
ld.lld -e $KERNEL -Ttext=$KERNEL -o "$root/boot/kernel/kernel" "$root/kernel.o"
for samples in $SMALL $LARGE; do
	[ -s "$DATA/$samples.pmclog" ] || hwpmc_log 10 64 little >"$DATA/$samples.pmclog" <<-EOF
		0 init 0x92
		1 allocate 1 106 0x280 65536
		2 map -1 $KERNEL /boot/kernel/kernel
		3 busy $samples 1 $KERNEL $KERNEL+0x100000
	EOF
done

heading "hwpmc logs"
timed "cairn report, $SMALL samples" cairn report --sysroot "$root" "$DATA/$SMALL.pmclog"
small=$SECONDS_TAKEN
timed "cairn report, $LARGE samples" cairn report --sysroot "$root" "$DATA/$LARGE.pmclog"
target "samples a second" "$(calc "$LARGE / $SECONDS_TAKEN / 1e6" 1)" 'at least' 2 M
target "time for ten times the log" "$(calc "$SECONDS_TAKEN / $small" 1)" 'at most' 12 x
timed "cairn report without the kernel, $LARGE samples" cairn report "$DATA/$LARGE.pmclog"
