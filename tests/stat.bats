# `cairn stat` and `cairn list`.
load record

count() {
	jq -r --arg name "$1" '.events[] | select(.name == $name) | .count' counts
}

@test "counts of a command and its children, as JSON that its output cannot spoil" {
	status=0
	cairn stat --json -e task-clock,page-faults -- sh -c \
		'echo words; workloads faults 5000; workloads faults 5000; exit 3' >counts 2>stderr || status=$?
	assert_equal "$status $(cat stderr)" "3 words"
	assert_between "$(count page-faults)" 10000 10600
	assert_between "$(percent "$(count task-clock)" "$(jq '.user_ns + .kernel_ns' counts)")" 85 130
	assert_equal "$(jq -c '[.events[] | .unit, .count == .raw_count]' counts)" '["nanoseconds",true,"count",true]'
}

@test "the default table, for an ordinary user too" {
	need_ordinary_user
	run -0 "${AS_USER[@]}" cairn stat -- workloads faults 2000
	[[ $output =~ 2,[0-2][0-9]{2}\ +page-faults.*user\ mode\ only ]] || fail "$output"
	[[ $output =~ ms\ +task-clock ]] || fail "$output"
	assert_lacks "$output" "context-switches"
	assert_contains "$output" "perf_event_paranoid=1"
}

@test "all threads of a running process" {
	start workloads grow 40
	eventually test -e ready
	eventually grep -qx 'Threads:.41' "/proc/$PID/status"
	cairn stat --json -o counts -e task-clock -p "$PID" -- sh -c "kill -USR1 $PID; exec sleep 1000"
	assert_between "$(count task-clock)" 180e6 390e6
}

@test "-c counts only on its CPUs, and does not scale that up" {
	mapfile -t cpus < <(taskset -cp $$ | sed 's/.* //' | tr ',-' '\n')
	[ ${#cpus[@]} -gt 1 ] || skip "this needs two CPUs"
	cairn stat --json -o counts -e faults -c "${cpus[0]}" -- sh -c \
		"taskset -c ${cpus[0]} workloads faults 3000; taskset -c ${cpus[1]} workloads faults 9000"
	assert_between "$(count faults)" 3000 3600
}

@test "a CPU's clock runs for the whole of -d" {
	need_root
	cairn stat --json -o counts -e cpu-clock -c 0 -d 0.3
	assert_between "$(count cpu-clock)" 250e6 "$(jq '.elapsed_ns * 1.01' counts)"
}

@test "failures have a shell's or cairn's status" {
	run -127 cairn stat -- no-such-command
	run -64 cairn stat -e no-such-event -- true
	run -64 cairn stat
}

@test "every generic event that is listed can be counted" {
	events=$(cairn list --json | jq -r '[.events[] | select(.kind | IN("software", "hardware", "cache")).name] | join(",")')
	assert_contains "$events" cpu-clock,task-clock,page-faults
	cairn stat --json -o counts -e "$events" -- true
	assert_equal "$(jq -r '[.events[].name] | join(",")' counts)" "$events"
}

@test "list searches names and descriptions" {
	run --separate-stderr -0 cairn list "waited for STORAGE"
	assert_contains "$output" major-faults
	assert_lacks "$output" minor-faults
	run -0 cairn list nothing-like-this
	assert_contains "$output" "no event that can be used here matches"
}
