# What `cairn record` measures.
# shellcheck disable=SC2154,SC2016 # `run` sets $stderr; the recorded shells expand their own commands
load record

@test "a 50/30/20 split, its summary and its facts" {
	run --separate-stderr -0 cairn record -- workloads split 600
	assert_equal "$output" ""
	assert_between "$(share '^_start;.*;main;split;half;burn')" 47 53
	assert_between "$(share '^_start;.*;main;split;three_tenths;burn')" 27 33
	assert_between "$(share '^_start;.*;main;split;fifth;burn')" 17 23

	line=$(grep -n 'line: burn$' "$PROGRAMS/workloads.c" | cut -d: -f1)
	[[ $stderr =~ %\ .*\ burn\ +workloads.c:$line.*\ half\ \((4[6-9]|5[0-4])%\) ]] || fail "$stderr"
	assert_contains "$stderr" "Wrote profile.cairn: $(fact '.events[0].samples') samples"
	assert_contains "$stderr" "$(stat -c %s profile.cairn | sed -E 's/([0-9]{3})$/,\1/') bytes"
	assert_contains "$stderr" "Next: cairn calltree"
	assert_lacks "$stderr" warning

	assert_between "$(fact '.user_ns + .kernel_ns')" 600e6 700e6
	assert_between "$(fact '.start_unix_ns / 1e9')" $(($(date +%s) - 120)) $(($(date +%s) + 1))
	facts=$(fact '.facts[] | "\(.key)=\(.value)"')
	assert_contains "$facts" "command=workloads split 600"
	assert_contains "$facts" "host=$(uname -n)"
	assert_contains "$facts" "kernel=$(uname -r)"
}

@test "-F and -n set the rate" {
	cairn record -q -e cpu-clock -F 2000 -o fast -- workloads split 200
	assert_between "$(fact '.events[0].samples' fast)" 360 480
	cairn record -q -e cpu-clock -n 4000000 -o slow -- workloads split 200
	assert_between "$(fact '.events[0].samples' slow)" 43 60
	assert_between "$(fact '.events[0].weight' slow)" 170e6 240e6
}

@test "a rate above the kernel's limit is lowered, with a warning" {
	run -0 cairn record -e cpu-clock -F 100000000 --stack-size 64 -- true
	assert_contains "$output" "raise kernel.perf_event_max_sample_rate"
}

@test "several events, by generic and libpfm4 names" {
	cairn record -q -e faults:u -e PERF_COUNT_SW_PAGE_FAULTS_MIN -n 10 -- workloads faults 3000
	assert_between "$(weight ';touch_pages$' -e faults:u)" 2950 3050
	assert_between "$(weight ';touch_pages$' -e PERF_COUNT_SW_PAGE_FAULTS_MIN)" 2950 3050
	cairn record -q -e cpu-clock,page-faults -- workloads faults 3000
	assert_equal "$(fact '[.events[] | select(.samples > 0) | "\(.name) \(.unit)"] | join(", ")')" \
		"cpu-clock nanoseconds, page-faults count"
}

@test "a tracepoint is sampled every time" {
	need_root
	[ -n "$(cairn list sys_enter_getppid 2>/dev/null)" ] || skip "this kernel has no system call tracepoints"
	cairn record -q -e syscalls:sys_enter_getppid -- perl -e 'getppid for 1 .. 40'
	assert_equal "$(weight 'getppid' --samples)" 40
}

@test "200 threads that start at once lose nothing" {
	need_ordinary_user
	# Whether the recorder gets its turn in time is up to the scheduler, so one run in five must be clean.
	for _ in 1 2 3 4 5; do
		"${AS_USER[@]}" cairn record -q -e cpu-clock -- workloads crowd 10
		[ "$(fact .quality.lost_samples)" != 0 ] || break
	done
	assert_equal "$(fact .quality.lost_samples)" 0
	assert_between "$(fact '.threads | length')" 200 201
	assert_between "$(share 'clone3?;start_thread;work_after_barrier;in_thread;burn')" 95 100
}

@test "samples that do not fit while the recorder is stopped are counted as lost" {
	start cairn record -e cpu-clock --stack-size 65528 -- sh -c \
		'kill -STOP $PPID; workloads split 600; kill -CONT $PPID' 2>stderr
	finished "$PID"
	assert_between "$(fact '.quality.lost_samples')" 100 700
	assert_contains "$(cat stderr)" "were lost while recording"
}

@test "-p follows every thread once, also those that start meanwhile, until the process ends" {
	start workloads grow 200
	target=$PID
	eventually test -e ready
	ulimit -Sn 100
	start cairn record -q -e cpu-clock -p "$target"
	eventually test -e profile.cairn
	kill -USR1 "$target"
	finished "$PID"
	assert_equal "$status" 0
	assert_equal "$(fact '[.threads[] | select(.name == "worker")] | length')" 200
	assert_between "$(weight 'clone3?;start_thread;work_when_told;in_thread;burn')" 850e6 1600e6
	# Each used 5 ms and up to a turn of its loop more, so one that was sampled twice over has 10 samples or more.
	assert_between "$(fact '[.threads[] | select(.name == "worker" and .samples > 9)] | length')" 0 5
}

@test "-p names a program that was deleted before, and leaves it running after -d" {
	cp "$OPEN/workloads" gone
	start ./gone forever
	eventually test -e ready
	rm gone
	cairn record -q -p "$PID" -d 0.5
	kill -0 "$PID"
	assert_between "$(share '^_start;.*;main;forever;compute;burn')" 95 100
	assert_equal "$(fact '.processes[0] | "\(.pid) \(.name)"')" "$PID gone"
	assert_between "$(fact .duration_ns)" 500e6 60e9
}

@test "-a sees processes old and new, and -c only its CPUs" {
	need_root
	cpu=$(taskset -cp $$ | sed 's/.*[ ,-]//')
	cp "$OPEN/workloads" old
	cp "$OPEN/workloads" "new$$"
	start taskset -c "$cpu" ./old forever
	eventually test -e ready
	cairn record -q -a -c "$cpu" -e cpu-clock -- taskset -c "$cpu" "./new$$" split 100
	assert_between "$(share '^_start;.*;forever;compute;burn' -p "$PID")" 90 100
	assert_between "$(weight '^_start;.*;split;.*burn' -P "new$$")" 50e6 200e6
	assert_equal "$(fact '[.cpus[].cpu] | join(",")')" "$cpu"
}

@test "root sees the kernel under the user's frames" {
	need_root
	cairn record -q -- workloads kernel 150
	assert_between "$(share '^_start;.*;in_kernel;.*read.*;vfs_read')" 35 60
}

@test "an ordinary user gets whole stacks, and is told of the time in the kernel" {
	need_ordinary_user
	run -0 "${AS_USER[@]}" cairn record -- workloads kernel 200
	assert_between "$(share '^_start;.*;main;in_kernel;')" 97 100
	[[ $output =~ ([0-9]+)%\ of\ the\ CPU\ time.*kernel.*perf_event_paranoid=1 ]] || fail "$output"
	assert_between "${BASH_REMATCH[1]}" 20 80
}

@test "processes shorter than a period are reported as unsampled time" {
	run -0 cairn record -e cpu-clock -F 20 -- sh -c 'for i in $(seq 60); do workloads split 5; done'
	assert_contains "$output" "samples cover only"
}

@test "a larger --stack-size is not advised at its limit" {
	cat >deep.c <<-EOF
		int main(void) { volatile char pad[100000]; for (long i = 0; i < 200000000; i++) pad[0] = 0; }
	EOF
	cc -O1 -fomit-frame-pointer -o deep deep.c
	run -0 cairn record --stack-size 65528 -- ./deep
	assert_contains "$output" "--stack-size is at its limit"
}

@test "--stack-size too small truncates, and says so" {
	run -0 cairn record --stack-size 32 -- workloads split 50
	assert_between "$(share '^\[truncated\];')" 90 100
	assert_contains "$output" "larger --stack-size"
}

@test "each build of a program keeps its names after it is replaced and deleted" {
	gcc -O2 -g -pthread -Dcompute=in_second -Wl,--build-id=none -o second "$PROGRAMS/workloads.c"
	gcc -O2 -g -pthread -Dcompute=in_third -o third "$PROGRAMS/workloads.c"
	cp "$OPEN/workloads" first
	cairn record -q -e cpu-clock:u -- sh -c 'for build in first second third; do
		cp $build app && ./app kernel 100; rm app $build; done'
	for function in compute in_second in_third; do
		assert_between "$(share "^_start;.*;main;in_kernel;$function;burn")" 25 42
	done
}

@test "a program that is overwritten in place as soon as it has ended" {
	cp "$OPEN/workloads" app
	cairn record -q -- sh -c './app split 300; : >app'
	assert_between "$(share '^_start;.*;main;split;fifth;')" 15 25
}

@test "a program and its JIT names in a container" {
	need_root
	unshare --mount --pid --fork true || skip "namespaces are forbidden here"
	cat >hot.js <<-'END'
		function hotInside() { let sum = 0; for (let i = 0; i < 1e6; i++) sum += i % 7; return sum }
		for (const start = process.cpuUsage(); process.cpuUsage(start).user < 5e5;) hotInside()
		while (!require("fs").existsSync("seen")) hotInside()
	END
	start cairn record -q -- unshare --mount --pid --fork sh -c 'mount -t tmpfs none /tmp && cp /proc/self/fd/4 /tmp/inside &&
		/tmp/inside split 200 && node --perf-basic-prof -e "$(cat hot.js)"' 4<"$OPEN/workloads"
	# The map goes with the container, so that must last until cairn has come to it.
	eventually sh -c 'cairn export --format folded 2>/dev/null | grep -q hotInside'
	touch seen
	finished "$PID"
	assert_between "$(share '^_start;.*;main;split;' -P inside)" 90 100
	assert_between "$(share hotInside -P node)" 30 100
}

@test "node without a perf map: the warning names the flag" {
	run -0 cairn record -- node -e 'const start = process.cpuUsage()
		for (let n = 0; process.cpuUsage(start).user < 4e5;) for (let i = 0; i < 1e6; i++) n = n * 31 + i | 0'
	assert_contains "$output" "run node with --perf-basic-prof"
}

@test "a jitdump that node writes out late" {
	cairn record -q -- node --perf-prof -e 'function hotFib(n) { return n < 2 ? n : hotFib(n - 1) + hotFib(n - 2) }
		for (const start = process.cpuUsage(); process.cpuUsage(start).user < 15e5;) hotFib(25)'
	rm jit-*.dump
	assert_between "$(share 'hotFib[^;]*$')" 50 100
}

@test "names that a runtime writes only as it exits" {
	command -v java >/dev/null || skip "java is not installed"
	cat >Hot.java <<-'END'
		public class Hot {
			static long hotMethod(long n) { for (int i = 0; i < 1000000; i++) n = n * 31 + i % 7; return n; }
			public static void main(String[] arguments) {
				long n = 0;
				for (int i = 0; i < 400; i++) n = hotMethod(n);
				System.out.println(ProcessHandle.current().pid() + " " + n);
			}
		}
	END
	javac Hot.java
	run --separate-stderr -0 cairn record -- java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit \
		-XX:+PreserveFramePointer Hot
	rm "/tmp/perf-${output% *}.map"
	assert_contains "$stderr" Hot.hotMethod
	assert_lacks "$stderr" DumpPerfMapAtExit
	assert_between "$(share 'start_thread;.*JavaMain;.*Hot.hotMethod')" 40 100
}

@test "the file holds no stack bytes or environment" {
	env SECRET=marker-7f3a9c cairn record -q -- workloads split 100
	cp profile.cairn content
	LC_ALL=C grep -aobP '\x28\xb5\x2f\xfd' profile.cairn | cut -d: -f1 | while read -r offset; do
		tail -c +$((offset + 1)) profile.cairn | zstd -dcq >>content 2>/dev/null || true
	done
	grep -qa three_tenths content
	run -1 grep -a marker-7f3a9c content
}
