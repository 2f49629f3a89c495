# cairn top on what is still running or arriving.
# shellcheck disable=SC2016,SC2154 # the inner shell expands its own words, and run sets stderr
load helpers
load hwpmc
load top

KERNEL=0xffffffff80200000

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cc -O1 -g -o phases "$PROGRAMS/phases.c"
	build_root root x86_64-freebsd ld.lld $KERNEL
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	root=$BATS_FILE_TMPDIR/root
	cp "$BATS_FILE_TMPDIR/phases" .
}

teardown() {
	touch first second third
	end_tmux "$BATS_TEST_TMPDIR/tmux"
}

# samples COUNT PID TID COUNTER CPU LEAF CALLER: lines for hwpmc_log.
samples() {
	local line
	line="100 sample $2 $3 $4 $5 k $(symbol /boot/kernel/kernel "$6")+4 $(symbol /boot/kernel/kernel "$7")+8"
	yes "$line" | head -n "$1"
}

# Two events on two CPUs, in a process with two threads and in another.
preamble() {
	cat <<-EOF
		0 init 0x92
		1 allocate 1 106 0x280 1000
		2 allocate 2 107 0x280 1000
		3 map -1 $KERNEL /boot/kernel/kernel
		4 process 8 0 web
		5 process 9 0 db
	EOF
}

# send: append records to the pipe on descriptor 5, and to whole.log.
send() {
	hwpmc_log 10 64 little | tee -a whole.log >&5
}

start_on_pipe() {
	mkfifo pipe
	open_shell
	type_line "cat pipe | cairn top --interval 0.1 --sysroot $root $1 -"
	exec 5>pipe
	preamble | send
	shows '1 Top'
}

@test "a slow hwpmc pipe: delta, pause, accumulation and the numbers of report" {
	start_on_pipe ''
	samples 10 8 108 1 0 vm_fault syscall | send
	row_shows 5 '100.0% kernel vm_fault syscall'
	shows 'no new samples'
	samples 5 8 108 1 0 syscall btext | send
	row_shows 5 '100.0% kernel syscall btext'
	lacks vm_fault
	press c a
	shows accumulating
	samples 15 9 109 1 1 vm_fault btext | send
	row_shows 5 '75.0% kernel vm_fault btext'
	press Space
	shows paused
	samples 20 9 109 1 1 syscall btext | send
	exec 5>&-
	press j
	cursor_on '25.0% kernel syscall'
	press Space
	shows 'ended, last part only'
	row_shows 5 '62.5% kernel syscall btext'
	cursor_on '62.5% kernel syscall'
}

@test "a pipe accumulates to what report says, by event, CPU, process and address" {
	start_on_pipe '--accumulate --screen functions'
	samples 30 8 108 1 0 vm_fault syscall | send
	shows '30 samples'
	{ samples 10 8 110 1 1 syscall btext && samples 7 9 109 2 1 btext syscall; } | send
	shows '40 samples'
	samples 20 9 109 1 1 vm_fault btext | send
	exec 5>&-
	shows ended
	same_as_report() { [ "$(listed_shares)" = "$(report_shares --sysroot "$root" whole.log "$@")" ]; }
	eventually same_as_report
	press p
	shows '7 samples'
	eventually same_as_report -e event-107
	press p m
	shows 'on CPU 0'
	eventually same_as_report -c 0
	press p
	shows 'on CPU 1'
	eventually same_as_report -c 1
	press m t / d b Enter Enter
	shows 'only db (9)'
	eventually same_as_report -p 9
	press t / 1 1 0 Enter Enter
	shows '(8/110)'
	eventually same_as_report -t 110
	press t g Enter 1 I
	row_shows 5 '83.3% kernel vm_fault\+0x4 '
	press A
	row_shows 5 "83.3% kernel vm_fault@0xffffffff"
	press w Enter
	shows 'Saved 67 samples'
	assert_equal "$(stacks top.cairn)" "$(stacks --sysroot "$root" whole.log)"
}

@test "q ends it while a pipe is silent" {
	start_on_pipe ''
	pid=$(top_pid)
	press q
	eventually is_gone "$pid"
}

@test "plain frames of a pipe count each sample once, also for pmcstat -T" {
	mkfifo pipe
	cairn pmcstat -T -w 0.1 -f threshold=20 -r "$root" -R pipe >frames 3>&- &
	exec 5>pipe
	{ preamble && samples 9 8 108 1 0 vm_fault syscall && samples 1 8 108 1 0 btext btext; } | send
	eventually grep -q '90.0% kernel  *vm_fault' frames
	samples 4 8 108 1 0 syscall btext | send
	exec 5>&-
	wait $!
	assert_equal "$(grep -oE '[0-9]+ samples' frames | awk '{ sum += $1 } END { print sum }')" 14
	assert_equal "$(tail -n 1 frames)" ---
	run ! grep '10.0%' frames
}

@test "in delta mode a new phase is on top within two refreshes" {
	need_sampling
	cairn top --interval 0.3 -- ./phases >frames 2>errors 3>&- &
	eventually grep -q first_phase frames
	touch first
	before=$(grep -c '^---' frames)
	eventually grep -q second_phase frames
	has_frames() { [ "$(grep -c '^---' frames)" -ge "$1" ]; }
	eventually has_frames $((before + 3))
	touch second third
	status=0
	wait $! || status=$?
	assert_equal $status 3
	assert_contains "$(cat errors)" 'all phases done'
	# One more frame may have been on its way when the phase changed.
	assert_contains "$(grep -A1 FUNCTION frames | grep % | sed -n "$((before + 1)),$((before + 3))p")" second_phase
}

@test "a live command changes the top row, shows its code, and ends with top" {
	need_sampling
	start_top '--interval 0.2 -- ./phases'
	row_shows 5 first_phase
	command=$(pgrep -P "$(top_pid)")
	press a
	cursor_on 'sink += i'
	press Tab
	shows ASSEMBLY
	shows 'phases.c:24'
	press BSpace
	touch first
	row_shows 5 second_phase
	lacks first_phase
	press q
	shows 'ready>'
	eventually is_gone "$command"
}

@test "without its source, a function is shown as assembly" {
	need_sampling
	cp "$PROGRAMS/phases.c" gone.c
	cc -O1 -g -o phases gone.c
	rm gone.c
	start_top '--interval 0.2 --accumulate -- ./phases'
	row_shows 5 first_phase
	press a
	shows ASSEMBLY
	shows --source-map
	press Tab
	shows 'LINE SOURCE'
}

@test "a live command is sampled again after Ctrl-Z, and pmcstat -T starts it" {
	need_sampling
	open_shell
	type_line 'cairn pmcstat -T -w 0.2 -f threshold=5 -P cpu-clock ./phases'
	shows 'delta 0.2 s'
	row_shows 5 first_phase
	press C-z
	shows Stopped
	eventually has_modes '0 1 0'
	touch first
	type_line fg
	row_shows 5 second_phase
	press +
	shows 'below 10%'
}

@test "a command neither writes on the screen nor takes keys" {
	need_sampling
	echo 'echo NOISE; echo NOISE >&2; echo NOISE >/dev/tty; read -r a; read -r b </dev/tty; exec ./phases' >noisy
	start_top '--interval 0.2 --accumulate -- bash noisy'
	shows first_phase
	has_no_text NOISE
	touch first second third
	shows 'ended with status 3'
	press w Enter 3
	shows 'CALLERS OF'
	assert_equal "$(listed_shares | head -n 1)" "$(report_shares top.cairn | head -n 1)"
}

@test "with --wall the waits show, and -p leaves its process running" {
	need_sampling
	touch first second
	./phases 3>&- &
	start_top "--interval 0.2 --wall -p $!"
	row_shows 5 '\[blocked\] in third_phase'
	press 2
	shows third_phase
	press q
	shows 'ready>'
	kill -0 $!
}

@test "a command that cannot run gives a shell's status" {
	need_sampling
	run -127 cairn top -- ./absent
	assert_contains "$output" 'cannot run ./absent'
}

@test "perf's pipe is shown as it comes" {
	need_sampling
	open_shell
	type_line 'perf record -q --no-bpf-event -e cpu-clock:u -F 997 -g -m 4 -o - -- ./phases 2>&- | cairn top --interval 0.2 -'
	row_shows 5 first_phase
	touch first
	row_shows 5 second_phase
}
