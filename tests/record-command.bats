# How `cairn record` treats its command, its file and signals, and what it says when it cannot record.
# shellcheck disable=SC2154,SC2016,SC2012 # `run` sets $stderr; recorded shells expand their commands; names are plain
load record

is_whole() {
	assert_equal "$(fact .quality.input_cut_short "$@")" false
}

@test "the command keeps its streams, arguments, limits and status" {
	ulimit -Sn 200
	probe='cat; echo "$0" >&2; ulimit -n; ls /proc/$$/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status; exit 42'
	run --separate-stderr -42 sh -c "$probe" --quiet <<<input
	expected=$output
	run --separate-stderr -42 cairn record -q sh -c "$probe" --quiet <<<input
	assert_equal "$output" "$expected"
	assert_equal "$stderr" --quiet
	run -139 cairn record -q -- sh -c 'kill -SEGV $$'
	is_whole
}

@test "a command that cannot run gives a shell's status, and leaves the earlier file" {
	echo earlier >profile.cairn
	run -127 cairn record -- no-such-command
	assert_equal "$output" "cairn: cannot run no-such-command: no such command"
	run -126 cairn record -- ./profile.cairn
	assert_contains "$output" "Permission denied"
	assert_equal "$(ls -A) $(cat profile.cairn)" "profile.cairn earlier"
}

@test "an earlier file is kept as FILE.old, also behind a link" {
	echo earlier >"it's here"
	ln -s "it's here" link
	run -0 cairn record -o "it's here" -- workloads split 20
	assert_contains "$output" "cairn calltree 'it'\\''s here'"
	assert_equal "$(cat "it's here.old")" earlier
	cp "it's here" second
	cairn record -q -o link -- true
	cmp second "it's here.old"
	[ -L link ]
	is_whole link
}

@test "to a pipe or device" {
	cairn record -o - -- sh -c 'echo words; workloads split 50' 2>stderr | cat >piped
	assert_between "$(share ';burn' piped)" 80 100
	assert_contains "$(cat stderr)" words
	assert_contains "$(cat stderr)" burn
	cairn record -q -o /dev/null -- true
	[ -c /dev/null ]
}

@test "a recording that replaces a private file is private" {
	install -m 600 /dev/null private
	cairn record -q -o private -- true
	assert_equal "$(stat -c %a private private.old | xargs)" "600 600"
	is_whole private
}

@test "under any name, standard output carries only the recording" {
	for name in /dev/stdout /proc/self/fd/1 redirected; do
		cairn record -q -o $name -- echo words >redirected 2>stderr
		is_whole redirected
		assert_equal "$(cat stderr)" words
		[ ! -e redirected.old ]
	done
	cairn record -q -o /dev/stdout -- echo words 2>stderr | cat >piped
	is_whole piped
	assert_equal "$(cat stderr)" words
	assert_equal "$(cairn record -q -o /dev/null -- echo words 2>&1 >/dev/null)" ""
}

@test "an output that cannot be written is found before the command runs" {
	for path in missing/file . /dev/full; do
		run -74 cairn record -o $path -- touch ran
		assert_contains "$output" "cannot write"
	done
	[ ! -e ran ]
}

@test "SIGINT and SIGTERM finish the file and reach the command" {
	for signal in INT:130 TERM:143; do
		start env --default-signal cairn record -q -o "$signal" -- workloads forever
		eventually has_samples "$signal"
		kill "-${signal%:*}" "$PID"
		finished "$PID"
		assert_equal "$status" "${signal#*:}"
		is_whole "$signal"
	done
}

@test "SIGINT ends the recording of a running process, and not the process" {
	start workloads forever
	target=$PID
	start cairn record -q -p "$target"
	eventually has_samples profile.cairn
	kill -INT "$PID"
	finished "$PID"
	assert_equal "$status" 0
	is_whole
	kill -0 "$target"
}

@test "on a terminal, Ctrl-C is the command's to answer" {
	cat >script <<-'END'
		trap 'workloads split 100; exit 7' INT
		test -t 0 && test -t 1 && touch ready
		read -r line
	END
	start tmux -S socket -f /dev/null -D
	eventually test -S socket
	tmux -S socket new-session -d 'trap : INT; env --default-signal cairn record -- sh script; echo $? >status'
	eventually test -e ready
	tmux -S socket send-keys C-c
	eventually test -s status
	assert_equal "$(cat status)" 7
	assert_between "$(share ';split;')" 80 100
}

@test "-d ends a command, which is no failure" {
	run -0 cairn record -d 0.3 -- workloads forever
	is_whole
}

@test "a command that ignores SIGTERM is waited for, with the file already whole" {
	start env --ignore-signal=TERM cairn record -d 0.1 -- sh -c 'until test -e go; do sleep 0.1; done; exit 9' 2>stderr
	eventually grep -q "waiting for sh" stderr
	is_whole
	touch go
	finished "$PID"
	assert_equal "$status" 9
}

@test "after kill -9 all but the last second opens" {
	start workloads forever
	target=$PID
	start cairn record -q -p "$target"
	eventually has_samples profile.cairn 100
	eventually has_samples profile.cairn $(($(fact '.events[0].samples') + 1))
	kill -KILL "$PID"
	finished "$PID"
	assert_equal "$(fact .quality.input_cut_short)" true
	assert_between "$(share ';forever;compute;burn')" 95 100
}

@test "a full disk keeps what was written, and lets the command finish" {
	# Each new process adds to the file, until cairn has given up.
	run -74 prlimit --fsize=3072 sh -c 'cairn record -- sh -c "
		until test -s stderr; do workloads split 30; done; touch done" 2>stderr'
	assert_equal "$(cat stderr)" "cairn: profile.cairn: cannot write: File too large"
	[ -e "done" ]
	assert_equal "$(fact .quality.input_cut_short)" true
}

@test "mistakes in the options" {
	while IFS='|' read -r expected arguments message; do
		# shellcheck disable=SC2086
		run "-$expected" cairn record $arguments
		assert_contains "$output" "$message"
	done <<-'END'
		64||nothing to measure
		64|-a -p 1|either -p or -a
		64|-F 99 -n 99 true|either -F or -n
		64|-e cpu-clock -n 5 true|in nanoseconds
		64|-e cycels true|no such event 'cycels'
		64|-e faults, true|not a list of events
		64|-p 12x|not a list of numbers
		66|-p 4194304|no running process 4194304
		64|-c 4000 true|there is no CPU 4000
		64|--stack-size 70000 true|at most 65528
		64|--keep 3 true|--keep needs --rotate
		64|--rotate 1 true|give -o DIR
	END
	assert_equal "$(ls -A)" ""
}

@test "a hardware event works, or the lack of counters is named" {
	if perf stat -e cycles:u true 2>&1 | grep -q 'not supported'; then
		run -69 cairn record -e cycles -- true
		assert_contains "$output" "no hardware counters"
		cairn record -q -- true
		assert_equal "$(fact '.events[0].name')" cpu-clock
	else
		cairn record -q -e cycles -- workloads split 100
		assert_between "$(share ';burn')" 90 100
	fi
}

@test "a seccomp filter is named, whether it refuses or kills" {
	gcc -o filtered "$PROGRAMS/filtered.c"
	for action in deny kill; do
		run -77 ./filtered $action cairn record -- touch ran
		assert_contains "$output" "a seccomp filter blocks perf_event_open"
	done
	[ ! -e ran ]
	./filtered allow cairn record -q -- true
}

@test "the sysctl is named, with the value that would do" {
	need_ordinary_user
	run -77 "${AS_USER[@]}" cairn record -a -d 0.1
	assert_contains "$output" "sysctl kernel.perf_event_paranoid=0"
	for event in cpu-clock:k context-switches; do
		run -77 "${AS_USER[@]}" cairn record -e $event -- true
		assert_contains "$output" "sysctl kernel.perf_event_paranoid=1"
	done
}

@test "another user's process is refused as such" {
	need_root
	need_ordinary_user
	start sleep 1000
	run -77 "${AS_USER[@]}" cairn record -p "$PID"
	assert_contains "$output" "process $PID belongs to another user"
}

@test "buffers shrink to the mlock limit, which is named when nothing fits" {
	need_root
	need_ordinary_user
	[ "$(cat /proc/sys/kernel/perf_event_mlock_kb)" = 516 ] || skip "kernel.perf_event_mlock_kb is not the default"
	run -77 prlimit --memlock=0 "${AS_USER[@]}" cairn record -q -o outer -- cairn record -o inner -- true
	assert_contains "$output" "the mlock limit"
	is_whole outer
}

@test "a hard limit on open files is named" {
	start workloads grow 100
	eventually test -e ready
	run -71 prlimit --nofile=40 cairn record -p "$PID"
	assert_contains "$output" "ulimit -Hn"
}

@test "--rotate writes whole files with no gap between them" {
	cairn record -q --wall --rotate 0.25 -o periods -- workloads split 700
	files=(periods/*)
	assert_equal "$(ls -A periods | wc -l)" ${#files[@]}
	assert_between ${#files[@]} 3 1000
	for file in "${files[@]:0:${#files[@]}-1}"; do
		assert_equal "$(fact '"\(.duration_ns) \(.quality.input_cut_short)"' "$file")" "250000000 false"
	done
	assert_equal "$(weight . "${files[1]}")" 250000000
	assert_between "$(weight '^_start;.*;split;.*burn' -e cpu-clock "${files[@]}")" 660e6 780e6
}

@test "--keep deletes only cairn's own files, and an unfinished one has no final name" {
	mkdir periods
	touch periods/{mine.cairn,cairn-notes.cairn,cairn-20200101T000000.000Z.cairn}
	start cairn record --rotate 0.1 --keep 2 -o periods -- workloads forever 2>log
	eventually awk '/^Wrote periods/ { count++ } END { exit count < 4 }' log
	kill -TERM "$PID"
	finished "$PID"
	assert_equal "$(ls -Ad periods/.c* periods/* 2>/dev/null)" \
		"$(sed -n 's/^Wrote \([^:]*\):.*/\1/p' log | tail -2; printf 'periods/%s\n' cairn-notes.cairn mine.cairn)"

	start cairn record -q --rotate 1000 -o unfinished -- workloads forever
	eventually compgen -G 'unfinished/.*.part'
	assert_equal "$(ls unfinished)" ""
}

@test "each rotated file has the CPU time of its own period" {
	cairn record -q --rotate 0.2 -d 1.3 -o periods -- workloads forever
	for file in periods/*; do
		# One thread cannot use more than the period; the kernel's accounts are good to a few ticks.
		assert_between "$(fact '(.user_ns // 0) - .duration_ns' "$file")" -1e9 40e6
	done
}

@test "children that were not waited for are not taken for waiting" {
	mkfifo ended
	run -0 cairn record -- sh -c '(workloads split 100 >ended &); cat ended; sleep 1'
	[[ $output =~ on\ a\ CPU\ for\ only\ ([0-9.]+)\ ms ]] || fail "$output"
	assert_between "${BASH_REMATCH[1]}" 90 1000
	run -0 cairn stat -e task-clock -- sh -c '(workloads split 200 >ended &); cat ended'
	assert_contains "$output" "leave out child processes"
}
