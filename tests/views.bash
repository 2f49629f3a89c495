# Small profiles for the tests of views, written as `perf script` prints them.

# sample NAME PID/TID CPU SECONDS EVENT FRAME...: a frame is FUNCTION:IMAGE, innermost first.
sample() {
	printf '%s %s [%03d] %s.000000: 1000000 %s:\n' "$1" "$2" "$3" "$4" "$5"
	local frame address
	for frame in "${@:6}"; do
		address=401000
		[[ $frame != *kallsyms* ]] || address=ffffffff81000000
		printf '\t%16s %s (%s)\n' $address "${frame%%:*}" "${frame#*:}"
	done
	echo
}

# Ten samples, a second apart, of two processes.
demo_profile() {
	local main=main:/bin/demo parse=parse:/bin/demo hash=hash:/bin/demo second
	for second in 100 101 102 103; do sample demo 10/10 0 $second cpu-clock $hash $parse $main; done
	for second in 104 105; do sample demo 10/10 1 $second cpu-clock $hash $main; done
	for second in 106 107 108; do sample worker 10/11 1 $second cpu-clock memcpy:/lib/libc.so.7 $parse $main; done
	sample sh 20/20 2 109 cpu-clock 'schedule:[kernel.kallsyms]'
}

# rows OPTION...: the report's rows as "name self total", in samples.
rows() {
	cairn report --json "$@" | jq -r '.rows[] | "\(.name) \(.self_samples) \(.total_samples)"' | paste -sd,
}

folded() {
	cairn export --format folded --samples "$@" | paste -sd,
}
