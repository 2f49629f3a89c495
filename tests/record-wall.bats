# `cairn record --wall`, against durations that the program measured itself.
# shellcheck disable=SC2030,SC2031 # each test has its own $output
load record

measured() {
	awk -v name="$1" '$1 == name { print $2 }' measured
}

# near PART WHOLE POINTS
near() {
	assert_between "$(percent "$1" "$2")" $((100 - $3)) $((100 + $3))
}

check_threads() {
	near "$(weight . -T "$1")" "$(measured main)" 3
	near "$(weight . -T holder)" "$(measured holder)" 5
}

check_waits() {
	"${AS_USER[@]}" cairn record --wall -- workloads waits >measured 2>summary
	assert_equal "$(fact .main_event)" wall
	near "$(weight '^_start;.*;main;waits;timed;sleep_long;.*\[blocked\]$')" "$(measured sleep_long)" 10
	near "$(weight '^_start;.*;main;waits;timed;wait_for_mutex;.*\[blocked\]$')" "$(measured wait_for_mutex)" 10
	near "$(($(weight ';compute;') - $(weight ';compute;.*\[runnable\]$')))" 200000000 10
	check_threads workloads
	grep -qE ' (nap|sleep_long) +\[blocked\] ' summary
	grep -qE ' wait_for_mutex +\[blocked\] +workloads.c:[0-9]+ +timed' summary
}

@test "with privilege every wait has its stack" {
	need_root
	check_waits
	near "$(weight ';compute;')" "$(measured compute)" 10
	assert_between "$(percent "$(weight ';take_naps;')" "$(measured take_naps)")" 80 105
	assert_equal "$(weight '^\[no stack\];\[blocked\]')" 0
}

@test "an ordinary user gets the stacks of long waits, and the length of short ones" {
	need_ordinary_user
	check_waits
	assert_between "$(weight '(^\[no stack\]|;take_naps;.*);\[blocked\]$')" 18e6 $(($(measured take_naps) * 3 / 2))
}

@test "without privilege, waits in frame-pointer code are cut short but never wrong" {
	need_ordinary_user
	gcc -O2 -g -pthread -fno-omit-frame-pointer -o pointers "$PROGRAMS/workloads.c"
	"${AS_USER[@]}" cairn record -q --wall -- ./pointers waits >measured
	for function in sleep_long wait_for_mutex; do
		right="^(\\[truncated\\]|_start;.*;main|\\[truncated\\];main)((;waits)?;timed)?;$function;.*\\[blocked\\]$"
		near "$(weight "$right")" "$(measured $function)" 10
		assert_equal "$(weight "$right")" "$(weight ";$function;.*\\[blocked\\]$")"
	done
	check_threads pointers
	run -0 cairn report
	assert_lacks "$output" "build with -fno-omit-frame-pointer"
}

@test "a thread that is kept off its CPU is runnable, not blocked" {
	cpu=$(taskset -cp $$ | sed 's/.*[ ,-]//')
	start taskset -c "$cpu" workloads forever
	eventually test -e ready
	taskset -c "$cpu" cairn record -q --wall -- workloads split 150
	assert_between "$(share '\[runnable\]$')" 30 100
	assert_between "$(share '\[blocked\]$')" 0 10
}

@test "time in the kernel that may not be sampled is not given to other stacks" {
	need_ordinary_user
	"${AS_USER[@]}" cairn record -q --wall -- workloads kernel 200
	near "$(weight ';compute;burn')" 200000000 10
	near "$(weight '^\[no stack\];\[running\]$')" 200000000 15
}

is_asleep() {
	! cut -d' ' -f3 /proc/"$1"/task/*/stat | grep -qv S
}

check_attaching() {
	start "${AS_USER[@]}" workloads hang
	target=$PID
	eventually test -e ready
	eventually is_asleep "$target"

	run -0 "${AS_USER[@]}" cairn record --wall -p "$target" -d 0.2
	assert_contains "$output" wait_for_signal
	assert_contains "$output" "cairn calltree --idle"
	assert_equal "$(weight .)" 0

	start "${AS_USER[@]}" cairn record -q --wall -o woken -p "$target"
	# A wait is in the file while it is still open.
	is_waiting() { [ "$(weight "$1" --idle woken)" -ge 200000000 ]; }
	eventually is_waiting wait_for_signal
	kill -USR1 "$target"
	eventually is_waiting sleep_long
	kill -TERM "$PID"
	finished "$PID"

	duration=$(fact .duration_ns woken)
	near "$(weight . woken)" "$duration" 1
	assert_between "$(weight '^_start;.*;hang;wait_for_signal;.*\[blocked\]$' woken)" 200e6 "$duration"
	near "$(weight 'start_thread;never_runs;.*pause.*\[blocked\]$' --idle woken)" "$duration" 1
	run -0 cairn report woken
	assert_lacks "$output" never_runs
	assert_contains "$output" "--idle shows them"
}

@test "waits from before attaching count, and threads that never run are set apart" {
	check_attaching
}

@test "the same for an ordinary user" {
	need_ordinary_user
	check_attaching
}

@test "the whole system, where a thread's time ends with it" {
	need_root
	cairn record -q --wall -a --stack-size 8192 -- sh -c 'workloads waits >measured; sleep 0.3'
	[ "$(fact .quality.lost_samples)" = 0 ] || skip "this machine switches threads too often"
	pid=$(fact '.threads[] | select(.name == "holder") | .pid' --limit 0 | head -1)
	near "$(weight . -p "$pid" -T holder)" "$(measured holder)" 5
}

@test "a refusal of ptrace access is named" {
	need_ordinary_user
	run -0 "${AS_USER[@]}" cairn record --wall -- workloads not-dumpable 300
	assert_contains "$output" "ptrace access was refused"
	assert_between "$(weight '^\[no stack\];\[blocked\]$')" 300e6 60e9
}

@test "a plain recording of a program that mostly waits suggests --wall" {
	run -0 cairn record -- sleep 0.3
	assert_contains "$output" "record with --wall"
	run -0 cairn record --wall -- sleep 0.3
	assert_lacks "$output" "record with --wall"
}
