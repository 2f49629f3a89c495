# shellcheck disable=SC2030,SC2031,SC2154 # each test has its own variables, and run sets stderr
load helpers
load hwpmc

KERNEL=0xffffffff80200000
LIBC=0x800000000

# Ten samples of /bin/fixed on two CPUs, one of them in no mapping, and one sample of the kernel for another event.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	root=$PWD/root
	build_root root x86_64-freebsd ld.lld $KERNEL
	local main parse hash
	main=$(symbol /bin/fixed main)+8 parse=$(symbol /bin/fixed parse)+8 hash=$(symbol /bin/fixed hash)
	{
		cat <<-EOF
			0 init 0x01
			1 allocate 0x200 0x10001 0x80 1000
			1 allocate 0x100200 0x10001 0x80 1000
			1 software 0xf00 0x20001 0x80 1 lock.failed
			2 map -1 $KERNEL kernel
			3 exec 812 0 0x900000000 0 /bin/fixed
			4 map 812 $LIBC+$(code_page /lib/libc.so.7) /lib/libc.so.7
			5 sample 812 100 0x100200 1 u $hash+16 $main
			5 sample 812 100 0x100200 1 u $hash+16 $main
			6 sample 812 101 0x200 0 u $hash+24 $parse $main
			7 sample 812 100 0x200 0 u 0x7000000
			8 sample 0 1 0xf00 0 s $(symbol /boot/kernel/kernel vm_fault)
		EOF
		for _ in 1 2 3; do
			echo "9 sample 812 100 0x200 0 u $hash+16 $parse $main"
			echo "9 sample 812 100 0x200 0 u $LIBC+$(symbol /lib/libc.so.7 copy) $parse $main"
		done
	} | hwpmc_log 10 64 little >demo.pmc
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	root=$BATS_FILE_TMPDIR/root log=$BATS_FILE_TMPDIR/demo.pmc
}

demo() {
	cairn pmcstat -R "$log" -r "$root" "$@"
}

GRAPH='@ CPU_CLK_UNHALTED_CORE [10 samples]

60.00%  [6]        hash @ /bin/fixed
 66.67%  [4]         parse
  100.0%  [4]          main
 33.33%  [2]         main

30.00%  [3]        copy @ /lib/libc.so.7
 100.0%  [3]         parse @ /bin/fixed
  100.0%  [3]          main

10.00%  [1]        [unknown]

@ lock.failed [1 samples]

100.0%  [1]        vm_fault @ /boot/kernel/kernel'

STATISTICS='CONVERSION STATISTICS:
 #exec/elf                                1
 #samples/total                           11
 #samples/unclaimed                       1'

@test "-G has one section for each event, and the statistics follow on the text output" {
	run -0 --separate-stderr demo -G graph
	assert_equal "$(cat graph)" "$GRAPH"
	assert_equal "$output" "$STATISTICS"
	run -0 --separate-stderr demo -o text -G graph
	assert_equal "$(cat graph)" "$GRAPH"
	assert_equal "$(cat text)" "$STATISTICS"
	assert_equal "$output" ''
}

@test "the statistics stay out of a report on the text output, and obey -q and -v" {
	run -0 --separate-stderr demo -G -
	assert_equal "$output" "$GRAPH"
	assert_contains "$stderr" "$STATISTICS"
	demo -G - -o text
	assert_equal "$(cat text)" "$GRAPH"
	assert_equal "$(demo -qG graph)" ''
	assert_equal "$(demo -v -G graph | wc -l)" 10
	assert_contains "$(cairn pmcstat -R "$log" -G graph)" '#samples/unknown-object                  11'
}

@test "it is pmcstat when called so, and reads standard input" {
	ln -s "$(command -v cairn)" pmcstat
	assert_equal "$(./pmcstat -R - -r "$root" -G - <"$log")" "$GRAPH"
	assert_contains "$(./pmcstat --help)" '  -z N '
}

@test "-c and -i choose samples, while the statistics count them all" {
	run -0 demo -c 1 -G -
	assert_contains "$output" $'[2 samples]\n\n100.0%  [2]        hash @ /bin/fixed\n 100.0%  [2]         main'
	assert_contains "$output" '#samples/total                           11'
	assert_contains "$(demo -i 101 -G -)" 'CORE [1 samples]'
	assert_equal "$(demo -c '*' -G -)" "$GRAPH"
	assert_equal "$(demo -c 1,0 -G -)" "$GRAPH"
}

@test "-z limits the frames, and without it nothing is cut" {
	assert_equal "$(demo -z2 -G -)" "$(grep -v '^  100' <<<"$GRAPH")"
	seq -f 'f%g' -s ';' 40 | sed 's/$/ 3/' >deep.folded
	assert_equal "$(cairn pmcstat -R deep.folded -G - | grep -c '\[3\]')" 40
	assert_equal "$(cairn pmcstat -R deep.folded -z 16 -G - | grep -c '\[3\]')" 16
}

@test "-A and -I keep sampled addresses apart and say which they are" {
	run -0 demo -I -G -
	assert_contains "$output" $'50.00%  [5]        hash+0x10 @ /bin/fixed\n 60.00%  [3]         parse\n'
	assert_contains "$output" '10.00%  [1]        hash+0x18 @ /bin/fixed'
	assert_contains "$(demo -A -G -)" "$(printf '[5]        hash@0x%x @' $(($(symbol /bin/fixed hash) + 16)))"
}

@test "-k is under -r, or else a directory of this machine" {
	mkdir -p other/old
	cp "$root/boot/kernel/kernel" other/old
	assert_contains "$(cairn pmcstat -R "$log" -r other -k /old -G -)" 'vm_fault @ /old/kernel'
	assert_contains "$(cairn pmcstat -R "$log" -k other/old -G -)" 'vm_fault @ other/old/kernel'
}

@test "-F, -a and -m are cairn's own views of every event" {
	local events=CPU_CLK_UNHALTED_CORE,lock.failed hash
	demo -F out
	assert_equal "$(cat out)" "$(cairn export --format callgrind --sysroot "$root" "$log")"
	assert_equal "$(demo -a -)" "$(cairn stacks -e $events --sysroot "$root" "$log")"
	assert_equal "$(demo -a - | grep -c '^--$')" 11
	assert_contains "$(demo -a -)" "$(printf '0x%x copy ' $((LIBC + $(symbol /lib/libc.so.7 copy))))"
	hash=$(symbol /bin/fixed hash)
	assert_equal "$(demo -m - | grep -cx "$(printf '0x%x hash 0x%x 0x%x' $((hash + 16)) $((hash)) $((hash + 64)))")" 5
	[ ! -e ./- ]
}

@test "-g writes a file for each image and event, and -M lists them" {
	mkdir narrow wide flat
	assert_equal "$(demo -g -D narrow -M map)" "$STATISTICS"
	assert_equal "$(cd narrow && echo */*)" 'CPU_CLK_UNHALTED_CORE/fixed.gmon CPU_CLK_UNHALTED_CORE/libc.so.7.gmon lock.failed/kernel.gmon'
	assert_contains "$(cat map)" ' "/bin/fixed" => "fixed.gmon" CPU_CLK_UNHALTED_CORE/6'
	assert_contains "$(demo -g -e -v -D wide)" "$(cat map)"
	assert_equal "$(od -An -j28 -N4 -td4 wide/lock.failed/kernel.gmon | xargs)" 64
	demo -g -z 1 -D flat
	# Three arcs of 24 bytes: main to parse, main to hash and parse to hash.
	assert_equal $(($(cat narrow/*/fixed.gmon | wc -c) - $(cat flat/*/fixed.gmon | wc -c))) 72
	demo -M - -o text
	assert_equal "$(cat text)" "$(cat map)"$'\n'"$STATISTICS"
	assert_equal "$(ls)" $'flat\nmap\nnarrow\ntext\nwide'
}

@test "-T is top, on a file or a pipe" {
	run -0 demo -T -w 0.1 -f threshold=20 -I -c 0
	assert_contains "$output" 'hash+0x10'
	assert_lacks "$output" 'hash+0x18'
	dd if="$log" status=none | cairn pmcstat -R - -r "$root" -T -f skiplink=1 -o frames
	assert_contains "$(cat frames)" 'parse:40.0 main:20.0'
}

@test "without a report, the records of a log are listed" {
	hwpmc_log 10 64 little >all.pmc <<-EOF
		1000 init 0x01 3000000000
		2000 allocate 0x200 106 0x20280 65536
		2001 software 0xf00 0x20001 0x80 1 clock.prof
		2002 attach 0x200 812 /bin/sh
		2003 process 11 0x204 idle
		2004 thread 100003 11 cpu0
		3000 map -1 $KERNEL /boot/kernel/kernel
		4000 exec 812 0 0x2f1c4a000 0 /bin/de$(printf '\033')mo
		4001 fork 812 813
		4002 unmap 813 0x1000 0x2000
		5000 sample 812 100 0x200 0 u 0x201a10 0x201c55
		5001 sample 812 100 0x200 3 s+ 0x0703 0 0x201a10 $((3 << 36)) 0 $((300 << 32 | 1 << 17 | 0x81)) 0xbeef 0 0x201a14
		5002 close
		5003 userdata 0xab
		5004 thread-exit 100003
		5005 future 1
		6000 exit 812
	EOF
	run -0 cairn pmcstat -R all.pmc
	assert_equal "${lines[0]}" 'initlog   0xa000000 "AMD_K8" tsc_freq=3000000000                 1000'
	assert_equal "$(tail -n +2 <<<"$output" | sed 's/.\{21\}$//')" 'allocate  0x200 "event-106" 0x20280
allocatedyn 0xf00 "clock.prof" 0x80
attach    0x200 812 "/bin/sh"
create    11 204 "idle"
thr-create 100003 11 0 "cpu0"
map-in    -1 0xffffffff80200000 "/boot/kernel/kernel"
exec      0xffffffff 812 0x2f1c4a000 0x0 "/bin/de\x1bmo"
fork      812 813
map-out   813 0x1000 0x2000
callchain 812 0x200 0 2 u
...       0x201a10
...       0x201c55
callchain 812 0x200 3 9 s
ibs-op    RIP 201a10
ibs-op    branchretired branchmispredicted
ibs-op    load dcmiss
ibs-op    Latency 300
ibs-op    Address beef
...       0x201a14
userdata  0xab
thr-exit  100003
unknown   type 99
exit      812'
	head -c -4 all.pmc >cut.pmc
	assert_contains "$(cairn pmcstat -R cut.pmc 2>&1)" 'cut short'
	echo 'main;work 3' >other.folded
	run -65 cairn pmcstat -R other.folded
	assert_contains "$output" 'choose a report'
}

@test "real logs give the totals of FreeBSD's own reports" {
	need_corpus
	local total
	for log in "$CAIRN_CORPUS"/hwpmc/*.pmclog; do
		total=$(awk '/^@/ { sum += substr($3, 2) } END { print sum }' "$CAIRN_CORPUS/pmcstat/$(basename "$log" .pmclog).txt")
		assert_contains "$(cairn pmcstat -R "$log" -z16 -G graph 2>/dev/null)" "#samples/total                           $total"
		assert_contains "$(grep '^@' graph)" "[$total samples]"
		assert_equal "$(cairn pmcstat -R "$log" | grep -c ^callchain)" "$total"
	done
}

@test "what is not supported is refused with its equivalent, and nothing is written" {
	cp "$log" log
	while IFS='|' read -r arguments message; do
		# shellcheck disable=SC2086
		run -64 cairn pmcstat $arguments
		assert_contains "$output" "$message"
	done <<-'EOF'
		|name a profile with -R
		-L|cairn list
		-u cycles|cairn list NAME
		-C -p cycles true|cairn stat
		-E -p cycles true|--group-by process
		-W -p cycles true|--wall
		-U -S cycles|always adds the user stack
		-Z|no option -Z
		--json|no long options
		-R|-R needs a value
		-R localhost:9000 -T|nc -l PORT | cairn pmcstat -R -
		-S cycles -O example.invalid:9000|cairn record -o - -a | nc HOST PORT
		-R log -P cycles|cannot go with
		-R log true|cannot go with
		-R log -m out -G out|one report in each run
		-R log -D . -G out|-D needs -g
		-R log -e -G out|-e needs -g
		-R log -z 0 -G out|-z takes a whole number above 0
		-R log -c x -G out|-c takes CPU numbers
		-R log -f colour=1 -G out|-f takes threshold
		-R log -G ./log|would replace the profile
		-R log -o log|would replace the profile
		-P cycles|needs a command or -t
		-P cycles -S cycles true|cannot be mixed
		-n 5 -P cycles -n 6 -P instructions true|samples all its events alike
		-p cycles -O out true|only counts
		-S cycles -T -l 1|-T cannot go with
	EOF
	assert_equal "$(ls)" log
	cmp log "$log"
}

# shellcheck disable=SC2016
BUSY='i=0; while [ $i -lt 60000 ]; do i=$((i + 1)); done'

@test "-P records a command, and reports on it in the same run" {
	need_sampling
	run -3 cairn pmcstat -d -n 500000 -P clock.prof,usr -O out.cairn -G graph sh -c "$BUSY; exit 3"
	local samples
	samples=$(cairn info --json out.cairn 2>/dev/null | jq '.events[0] | select(.weight == .samples * 500000) | .samples')
	assert_between "$samples" 5 1e6
	assert_contains "$(head -1 graph)" "cpu-clock:u [$samples samples]"
	run -127 cairn pmcstat -P clock.prof -O out.cairn -G stale ./no-such-program
	[ ! -e stale ]
}

@test "-p counts" {
	need_sampling
	run -0 cairn pmcstat -p page_fault.all,usr -w 1 -o counts true
	assert_contains "$output" 'once, at the end'
	assert_between "$(awk '/page-faults/ { gsub(",", ""); for (i = 1; i <= NF; i++) if ($i + 0) { print $i; exit } }' counts)" 10 1000
}

@test "-t finds a process by its name, and -l ends the recording" {
	need_sampling
	local name=spin$$
	cp "$(command -v sh)" $name
	./$name -c 'while :; do :; done' 3>&- &
	local pid=$!
	until [ "$(cat /proc/$pid/comm)" = $name ]; do sleep 0.01; done
	run cairn pmcstat -P clock.prof -t "^$name\$" -l 0.5 -O out.cairn
	kill $pid
	assert_equal "$status" 0
	assert_between "$(cairn report --json -p $pid out.cairn 2>/dev/null | jq .total)" 1 1e12
	run -66 cairn pmcstat -P clock.prof -t "^no$name\$"
}
