# shellcheck disable=SC2030,SC2031,SC2154 # each test sets its own root, and run sets stderr
load helpers
load hwpmc

KERNEL64=0xffffffff80200000

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_root amd64 x86_64-freebsd ld.lld $KERNEL64
	build_root i386 i386-freebsd ld.lld 0x800000
	build_root powerpc powerpc-freebsd ld.lld 0x100000
	build_root powerpc64 powerpc64-freebsd ld.lld 0xc000000000100000
	build_root arm64 aarch64-freebsd ld.lld 0xffff000000000000
	[ "$(uname -m)" != x86_64 ] || build_root gnu x86_64-freebsd ld.bfd $KERNEL64
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	root=$BATS_FILE_TMPDIR/amd64
}

# story VERSION CPU_TYPE KERNEL USER_BASE: a script with a bit of everything, for the files under $root.
story() {
	local version=$1 kernel=$3 linker=$4 libc=$4+0x100000 libz=$4+0x200000 pie=$4+0x400000 static=$4+0x500000
	local ipl=$3+0x2000000 shared=$3+0x2100000 boot=/boot/kernel/ modules=/boot/modules/
	[ "$version" = 10 ] || boot='' modules=''
	local main parse copy deflate entry syscall
	main=$(symbol /bin/fixed main) parse=$(symbol /bin/fixed parse) syscall=$(symbol /boot/kernel/kernel syscall)
	copy=$(symbol /lib/libc.so.7 copy) deflate=$(symbol /lib/libz.so.6 deflate)
	entry=$(symbol /libexec/ld-elf.so.1 rtld_start)
	local libc_page libz_page
	libc_page=$(code_page /lib/libc.so.7) libz_page=$(code_page /lib/libz.so.6)
	cat <<-EOF
		0 init $2
		1 allocate 1 0x10001 0x180 1000
		2 map -1 $kernel ${boot}kernel
		3 map -1 $ipl ${boot}ipl.ko
		4 map -1 $shared ${modules}shared.ko
		5 map 7 $pie+$(code_page /bin/pie) /bin/pie
		6 sample 7 107 1 0 u $pie+$(symbol /bin/pie hash)+63 $pie+$(symbol /bin/pie main)+64
		10 exec 8 $linker+$entry $linker 0 /bin/fixed
		11 sample 8 108 1 0 u $linker+$(symbol /libexec/ld-elf.so.1 bind) $linker+$entry+8
		12 map 8 $libc+$libc_page /lib/libc.so.7
		13 map 8 $libz+$libz_page /lib/libz.so.6
		14 sample 8 108 1 0 u $libc+$copy $parse+8 $main+8 0
		15 fork 8 9
		16 process 9 0 fixed
		17 unmap 8 $libz $libz+0x100000
		18 sample 8 108 1 0 u $libz+$deflate $main+8
		19 sample 9 109 1 1 u $libz+$deflate $main+8
		20 unmap 9 $libc+$libc_page $libc+$copy+64
		21 sample 9 109 1 1 u $libc+$copy+64 $libc+$copy+8
		22 sample 0 100 1 1 s $ipl+256+4 $ipl+8 $shared+$(symbol /boot/modules/shared.ko drv_intr)+8 $syscall+8
		23 sample 8 108 1 0 s $syscall+64 $syscall+8 $libc+$copy $main+8
		24 exit 8
		25 sample 8 108 1 0 u $parse $main+8
		26 exec 9 $static+$(symbol /bin/static-pie _start) 0 $static /bin/static-pie
		27 sample 9 109 1 1 u $static+$(symbol /bin/static-pie hash) $main+8
		28 unmap -1 $ipl $ipl+0x1000
		29 close
		30 sample 0 100 1 1 s $ipl+256+4 $syscall+8
	EOF
}

STORY='[unknown];fill 1
[unknown];hash 1
main;[unknown] 1
main;copy;syscall;vm_fault 1
main;deflate 1
main;hash 1
main;parse 1
main;parse;copy 1
rtld_start;bind 1
syscall;[unknown] 1
syscall;drv_intr;ipf_init;ipf_check 1'

# check_story ROOT BITS ORDER CPU_TYPE KERNEL USER_BASE
check_story() {
	root=$BATS_FILE_TMPDIR/$1
	for version in 3 9 10; do
		story $version "$4" "$5" "$6" | hwpmc_log $version "$2" "$3" >log
		assert_equal "$version: $(stacks log --sysroot "$root")" "$version: $STORY"
		assert_contains "$(cairn info log 2>/dev/null)" "$2-bit $3-endian"
	done
}

# The script of a log with one counter and the kernel, and then the lines on standard input.
amd64_log() {
	{ printf '0 init 0x92\n1 allocate 1 106 0x280 1000\n2 map -1 %s /boot/kernel/kernel\n' $KERNEL64 && cat; } |
		hwpmc_log "${1:-10}" 64 little
}

rows() {
	cairn report --json "$@" 2>/dev/null | jq -r '.rows[] | select(.self > 0) | "\(.name) \(.self)"' | LC_ALL=C sort
}

@test "amd64 files linked by lld are placed in every layout" {
	check_story amd64 64 little 0x92 $KERNEL64 0x800000000
}

@test "files linked by GNU ld" {
	[ -d "$BATS_FILE_TMPDIR/gnu" ] || skip "GNU ld here does not link for amd64"
	check_story gnu 64 little 0x01 $KERNEL64 0x2f1c4a000000
}

@test "i386, whose kernel has addresses like those of programs" {
	check_story i386 32 little 0x88 0x800000 0x28000000
}

@test "big-endian logs of both widths" {
	check_story powerpc 32 big 0x300 0x100000 0x50000000
	check_story powerpc64 64 big 0x390 0xc000000000100000 0x810000000
}

@test "arm64, whose segments are aligned to more than a page" {
	check_story arm64 64 little 0x601 0xffff000000000000 0x40000000
}

@test "records are applied in time order, from a file, a pipe or a compressed file" {
	story 10 0x92 $KERNEL64 0x800000000 >script
	{ head -1 script && tail -n +2 script | tac; } | hwpmc_log 10 64 little >backwards
	{ grep -Ev ' (sample|fork|unmap) ' script && grep -E ' (sample|fork|unmap) ' script; } | hwpmc_log 10 64 little >late
	gzip -k late
	for log in backwards late late.gz; do
		assert_equal "$(stacks $log --sysroot "$root")" "$STORY"
	done
	assert_equal "$(dd if=backwards bs=7 status=none | SYSROOT=$root stacks -)" "$STORY"
}

@test "overlapping buffers of many CPUs lose nothing and come out in order" {
	local first
	first=$(symbol /boot/kernel/kernel btext)
	printf '10 busy 48000 1 %s %s+192\n300009 unmap -1 %s %s+4096\n' "$first" "$first" "$first" "$first" | amd64_log >log
	assert_equal "$(cairn info --json log 2>/dev/null | jq -c '[.cpus[].samples] | unique')" '[6000]'
	assert_contains "$(rows log --sysroot "$root")" '[unknown] 24000000'
	assert_equal "$(rows log --sysroot "$root" --time 0.30001,)" '[unknown] 24000000'
}

@test "clocks that are not in step leave the file's own order" {
	hwpmc_log 10 64 little >log <<-EOF
		900 init 0x601 0
		901 allocate 1 0x14111 0x80 1000
		902 map -1 $KERNEL64 /boot/kernel/kernel
		5 sample 0 100 1 1 s $(symbol /boot/kernel/kernel syscall)
	EOF
	run -0 stacks log --sysroot "$root"
	assert_contains "$output" 'syscall 1'
	assert_contains "$output" 'not in step'
}

@test "a PIE started during the recording is placed, or the log's silence about it is reported" {
	cat >script <<-EOF
		3 exec 8 0x800000000+$(symbol /libexec/ld-elf.so.1 rtld_start) 0x800000000 0x1021000 /bin/pie
		4 sample 8 108 1 0 u 0x800000000+$(symbol /libexec/ld-elf.so.1 bind) 0x1021000+$(symbol /bin/pie main)+8
	EOF
	amd64_log 10 <script >log
	assert_equal "$(stacks log --sysroot "$root" --strict 2>&1)" 'main;bind 1'
	amd64_log 9 <script >log
	run -0 stacks log --sysroot "$root"
	assert_contains "$output" '[unknown];bind 1'
	assert_contains "$output" 'does not say where /bin/pie was loaded'
}

@test "a logged page size decides where a mapping begins, also when names come later" {
	root=$BATS_FILE_TMPDIR/arm64
	[ "$(code_page /lib/libc.so.7 16384)" != "$(code_page /lib/libc.so.7)" ]
	hwpmc_log 10 64 little >log <<-EOF
		0 init 0x601
		1 allocate 1 0x14111 0x80 1000
		2 map 7 0x40000000+$(code_page /lib/libc.so.7 16384) /lib/libc.so.7 14
		3 sample 7 107 1 0 u 0x40000000+$(symbol /lib/libc.so.7 fill)
	EOF
	assert_equal "$(stacks log --sysroot "$root")" 'fill 1'
	cairn export -o bare.cairn log
	assert_equal "$(stacks bare.cairn --sysroot "$root")" 'fill 1'
}

@test "without the files every sample still has its image, process, thread and CPU" {
	story 10 0x92 $KERNEL64 0x800000000 | hwpmc_log 10 64 little >log
	run -0 --separate-stderr stacks log
	assert_equal "$output" '[fixed];[fixed] 1
[fixed];[fixed];[libc.so.7] 1
[fixed];[libc.so.7];[kernel];[kernel] 1
[fixed];[libz.so.6] 1
[fixed];[unknown] 1
[kernel];[shared.ko];[ipl.ko];[ipl.ko] 1
[kernel];[unknown] 1
[ld-elf.so.1];[ld-elf.so.1] 1
[pie];[pie] 1
[unknown];[static-pie] 1
[unknown];[unknown] 1'
	assert_contains "$stderr" 'taken to reach the next mapping'
	assert_contains "$stderr" "pass --sysroot with a copy of the FreeBSD machine's files"
	assert_lacks "$stderr" kallsyms
	assert_equal "$(rows log -P fixed -c 1 --group-by image | awk '{ sum += $NF } END { print sum }')" 2000
	assert_equal "$(rows log -t 107)" '[pie] 1000'
	assert_equal "$(rows log -P '[kernel]' -k)" $'[ipl.ko] 1000\n[unknown] 1000'
}

@test "a missing file ends at the next mapping in whichever order they come" {
	amd64_log >log <<-EOF
		3 map 7 0x800200000 /lib/high.so
		4 map 7 0x800000000 /lib/low.so
		5 map 7 0x800100000+$(code_page /lib/libc.so.7) /lib/libc.so.7
		6 sample 7 107 1 0 u 0x8000ff000 0x800100000+$(symbol /lib/libc.so.7 copy)+8 0x800180000 0x800200008 0x900000000
	EOF
	assert_equal "$(stacks log --sysroot "$root")" '[unknown];[high.so];[unknown];copy;[low.so] 1'
}

@test "a profile saved without the files is named when they turn up" {
	story 10 0x92 $KERNEL64 0x800000000 | grep -v '^21 ' |
		hwpmc_log 10 64 little >log
	cairn export -o bare.cairn log
	assert_equal "$(stacks bare.cairn --sysroot "$root")" "$(grep -v fill <<<"$STORY")"
}

@test "this machine's own files are never used, and a file that does not fit is reported" {
	[ "$(uname)" != FreeBSD ] || skip "here they are the right ones"
	amd64_log >log <<-EOF
		3 map 7 $(code_page /bin/fixed) $root/bin/fixed
		4 sample 7 107 1 0 u $(symbol /bin/fixed main)
		5 map 8 0x7000000 /bin/fixed
	EOF
	assert_equal "$(stacks log)" '[fixed] 1'
	assert_contains "$(stacks log --sysroot "$root" 2>&1)" 'the copy of /bin/fixed does not fit'
}

@test "--kernel-dir finds the kernel of a log with bare names" {
	mkdir -p other/boot/kernel.old
	cp "$root/boot/kernel/kernel" other/boot/kernel.old
	story 9 0x92 $KERNEL64 0x800000000 | hwpmc_log 9 64 little >log
	assert_contains "$(stacks log --sysroot other --kernel-dir /boot/kernel.old)" 'syscall;vm_fault 1'
}

@test "the header of pmc record gives the machine and the kernel's build id" {
	local id
	id=$(llvm-readelf -n "$root/boot/kernel/kernel" | awk '/Build ID/ { print $3 }')
	story 10 0x92 $KERNEL64 0x800000000 >script
	{ echo "0 header 1 Xeon 16.0-CURRENT $id" && cat script; } | hwpmc_log 10 64 little >log
	assert_equal "$(stacks log --sysroot "$root")" "$STORY"
	run -0 cairn info log
	assert_contains "$output" Xeon
	assert_contains "$output" 16.0-CURRENT
	{ echo "0 header 1 Xeon 16.0-CURRENT 0123456789abcdef" && cat script; } | hwpmc_log 10 64 little >log
	assert_lacks "$(stacks log --sysroot "$root")" syscall

	root=$BATS_FILE_TMPDIR/powerpc64
	{ echo '0 header 3 POWER9 16.0 -' && story 10 0x390 0xc000000000100000 0x810000000; } | hwpmc_log 10 64 big >log
	assert_equal "$(stacks log --sysroot "$root")" "$STORY"
}

@test "counters of one event are one event, and others stay apart" {
	amd64_log >log <<-EOF
		3 allocate 0x100001 106 0x280 1000
		4 allocate 0x100002 106 0x280 1000
		5 software 0x0f00 0x20001 0x80 7 page_fault.all
		6 allocate 0x10003 55 0x200 0
		7 sample 0 100 1 0 s $KERNEL64
		7 sample 0 100 0x100001 1 s $KERNEL64
		7 sample 0 100 0x100002 1 s $KERNEL64
		8 sample 0 100 0x0f00 0 s
		9 sample 0 100 0x300777 3 s $KERNEL64
	EOF
	events() { cairn info --json log "$@" 2>/dev/null | jq -r '[.events[] | "\(.name) \(.samples) \(.weight)"] | join(", ")'; }
	assert_equal "$(events)" 'event-106 2 2000, event-106#2 1 1000, page_fault.all 1 7, counter-0x777 1 1'
	assert_equal "$(events --event-name 106=cycles --event-name event-106#2=cycles:u)" \
		'cycles 2 2000, cycles:u 1 1000, page_fault.all 1 7, counter-0x777 1 1'
	run -0 cairn report log --event-name 107=cycles
	assert_contains "$output" '107=cycles fits no event'
	assert_contains "$output" 'never allocates'
	run -64 cairn report log --event-name cycles
}

@test "threads and processes keep their names when an id is used again" {
	local main
	main=$(symbol /bin/fixed main)
	amd64_log >log <<-EOF
		3 process 7 0 daemon
		3 process 11 4 idle
		4 map 7 $(code_page /bin/fixed) /bin/fixed
		5 thread 107 7 reader
		6 sample 7 107 1 0 u $main
		7 thread-exit 107
		20000000 busy 70000 1 $KERNEL64 $KERNEL64+64
		30000000 thread 107 7 writer
		30000001 sample 7 107 1 0 u $main+64
		30000002 sample 11 111 1 0 s $KERNEL64
		30000003 exit 7
		30000004 process 7 0 other
		30000005 sample 7 107 1 0 u $main
	EOF
	assert_equal "$(rows log --sysroot "$root" -P daemon -T reader)" 'main 1000'
	assert_equal "$(rows log --sysroot "$root" -P daemon -T writer)" 'parse 1000'
	assert_equal "$(rows log --sysroot "$root" -P other)" '[unknown] 1000'
	assert_equal "$(rows log -P '[idle]')" '[kernel] 1000'
}

@test "IBS samples belong to their precise instruction and can be filtered" {
	local main parse hash op=0x0803 fetch=0x0402 valid=$((1 << 49))
	main=$(symbol /bin/fixed main) parse=$(symbol /bin/fixed parse) hash=$(symbol /bin/fixed hash)
	amd64_log >log <<-EOF
		3 map 7 $(code_page /bin/fixed) /bin/fixed
		4 sample 7 107 1 0 u+ $op 0 $hash 5 0 $((300 << 32 | 0x81)) 0 0 0 $parse $main+8
		5 sample 7 107 1 0 u+ $((op << 16 | 0x0109)) 1 0 $parse 90 0 $((1 << 14 | 2)) 0 0 0 $parse $main+8
		6 sample 7 107 1 0 u+ $fetch $((40 << 32 | valid)) 0 $main 0 $main+4
		7 sample 7 107 1 0 u $(symbol /bin/fixed _start)
	EOF
	export SYSROOT=$root
	assert_equal "$(stacks log)" $'_start 1\nmain 1\nmain;hash 1\nmain;parse 1'
	assert_equal "$(stacks log --ldlat 40)" $'_start 1\nmain 1\nmain;hash 1'
	assert_equal "$(stacks log --ldlat 41)" $'_start 1\nmain;hash 1'
	assert_equal "$(stacks log --oplat 90)" $'_start 1\nmain 1\nmain;parse 1'
	assert_equal "$(stacks log --label dcmiss=1)" 'main;hash 1'
	cairn export -o saved.cairn log
	assert_equal "$(stacks saved.cairn --mmio)" $'_start 1\nmain 1\nmain;parse 1'

	amd64_log >log <<<"3 sample 7 107 1 0 u+ $op"
	run -0 stacks log
	assert_contains "$output" '[unknown] 1'
	assert_contains "$output" 'IBS samples are incomplete'
}

@test "a chain as long as the kernel's limit is marked as cut" {
	amd64_log >log <<-EOF
		3 sample 0 100 1 0 s $(printf "$KERNEL64+8 %.0s" {1..127})
		4 sample 0 100 1 0 s $(printf "$KERNEL64+8 %.0s" {1..128})
	EOF
	run -0 stacks log --collapse-recursion
	assert_contains "$output" $'[kernel] 1\n[truncated];[kernel] 1'
	assert_contains "$output" kern.hwpmc.callchaindepth
}

@test "a log that is cut short gives what it holds, and damage is located" {
	for version in 3 10; do
		printf '3 sample 0 100 1 0 s %s\n4 future 1 2 3\n5 sample 0 100 1 0 s %s\n' $KERNEL64 $KERNEL64 |
			amd64_log $version >log
		assert_contains "$(stacks log 2>&1)" 'unknown types'
		head -c -5 log >short
		assert_equal "$(cairn info --json short 2>/dev/null | jq -c '[.events[0].samples, .quality.input_cut_short]')" '[1,true]'
		{ cat log && echo 'CONVERSION STATISTICS:'; } >damaged
		run -65 cairn report damaged
		assert_contains "$output" "byte $(wc -c <log): no hwpmc record starts here"
		cat log log >twice
		run -65 cairn report twice
		assert_contains "$output" 'another hwpmc log starts here'
		amd64_log $version <<<'3 short-sample 7' >log
		run -65 cairn report log
		assert_contains "$output" 'of type 16 has only'
	done
	amd64_log 6 </dev/null >log
	run -65 cairn report log
	assert_contains "$output" 'version 6 existed only while FreeBSD 12 was in development'
}

@test "every prefix of a log is read or refused" {
	{ echo '0 header 1 Xeon 16.0 -' && story 10 0x92 $KERNEL64 0x800000000; } | hwpmc_log 10 64 little >log
	for size in 4 7 8 12 100 208 221 229 231 240 260 341 343 400 555; do
		head -c $size log >part
		run cairn report part
		[[ $status == 0 || $status == 65 ]] || fail "$size bytes: status $status: $output"
	done
}

@test "real logs have the samples that FreeBSD counts" {
	check_corpus hwpmc
}

# Each section of FreeBSD's report is one CPU, last first. It stops at 16 frames and drops those in no mapping.
@test "real logs match FreeBSD's reports for each CPU, in frames at each depth and in images" {
	need_corpus
	local log theirs
	depths() { awk '/%/ { n[match($0, /[0-9]/)] += substr($2, 2) } END { for (d = 1; d <= 16; d++) print n[d] + 0 }'; }
	images() { awk '/^[0-9].* @ / { gsub(/[][]/, "", $2); n[$NF] += $2 } END { for (i in n) print i, n[i] }' | sort; }
	for log in "$CAIRN_CORPUS"/hwpmc/*.pmclog; do
		theirs=$CAIRN_CORPUS/pmcstat/$(basename "$log" .pmclog).txt
		assert_equal "$(cairn info --json "$log" 2>/dev/null | jq '.cpus[].samples | select(. > 0)')" \
			"$(sed -n 's/^@ .*\[\([0-9]*\) samples\]/\1/p' "$theirs" | tac)"
		cairn callgraph --pct 0 "$log" >ours 2>/dev/null
		assert_equal "$(images <ours)" "$(images <"$theirs")"
		if [[ $log == *old-layout* ]]; then
			# Two user chains end in junk, which FreeBSD drops: one of 5 frames and one of 11.
			assert_equal "$(paste <(depths <ours) <(depths <"$theirs") | awk '$1 != $2 { print NR, $1 - $2 }')" $'5 1\n11 1'
		else
			assert_equal "$(depths <ours)" "$(depths <"$theirs")"
		fi
	done
}

@test "CPUs with a counter and no samples are pointed out" {
	need_corpus
	run -0 cairn report "$CAIRN_CORPUS/hwpmc/fbsd15-forwarding.pmclog"
	assert_contains "$output" '6 of 8 CPUs had a counter but no samples'
	run -0 cairn report "$CAIRN_CORPUS/hwpmc/fbsd15-ipf.pmclog"
	assert_lacks "$output" 'no samples'
}
