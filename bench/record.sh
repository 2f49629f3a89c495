#!/usr/bin/env bash
# cairn record beside perf record --call-graph dwarf, at 997 Hz: whole stacks, file size, cost, losses and start-up.
# cairn runs as an ordinary user, and its start-up also as root. perf runs as whoever started this, since its
# defaults need privileges.
#
#   CAIRN_BENCH_SECONDS  when the measurement of cairn's CPU time ends; it starts after a sixth of that (default 60)
source bench/common.sh

END=${CAIRN_BENCH_SECONDS:-60}
export BUILD_ROUNDS=${BUILD_ROUNDS:-10}
WORK=$(mktemp -d /tmp/cairn-bench.XXXXXX)
trap 'rm -rf "$WORK"' EXIT
chmod 777 "$WORK"
cp "$(command -v cairn)" bench/programs/compile_library.py "$WORK"
gcc -O2 -g -pthread -o "$WORK/workloads" tests/programs/workloads.c

as_user=()
[ "$(id -u)" != 0 ] || as_user=(setpriv --reuid nobody --regid nogroup --clear-groups)
RECORDERS=(cairn perf perf-z)
declare -A LABEL=([cairn]='cairn record' [perf]='perf record --call-graph dwarf' [perf-z]='perf record --call-graph dwarf -z')

# use RECORDER: set FILE, and RECORD to what goes before a command.
use() {
	FILE=$WORK/$1.out
	rm -f "$FILE"
	RECORD=(perf record --quiet --no-bpf-event -N --call-graph dwarf)
	[ "$1" != perf-z ] || RECORD+=(-z)
	[ "$1" != cairn ] || RECORD=("${as_user[@]}" "$WORK/cairn" record -q)
	RECORD+=(-e cpu-clock -F 997 -o "$FILE" --)
}

# Set SAMPLES, WHOLE (percent of stacks that reach their entry) and LOST. cairn unwinds perf's stack copies too.
examine() {
	read -r SAMPLES WHOLE LOST < <(cairn info --json "$FILE" 2>/dev/null | jq -r '.events[0].samples as $all |
		"\($all) \(100 - 100 * .quality.truncated_stacks / $all) \(.quality.lost_samples)"')
	WHOLE=$(calc "$WHOLE" 2)
}

row() { printf '  %-36s %s\n' "${LABEL[$1]}" "$2"; }

heading "Python: whole stacks and bytes a sample"
for recorder in "${RECORDERS[@]}"; do
	use "$recorder"
	"${RECORD[@]}" /usr/bin/python3.11 "$WORK/compile_library.py" "${PYTHON_FILES:-600}" >/dev/null
	examine
	bytes=$(calc "$(stat -c %s "$FILE") / $SAMPLES" 1)
	row "$recorder" "$SAMPLES samples, $WHOLE% whole, $bytes bytes each"
	[ "$recorder" = cairn ] || continue
	target "whole stacks" "$WHOLE" 'at least' 99 %
	target "bytes a sample" "$bytes" 'at most' 25
done

heading "gcc on two cores: whole stacks and lost samples"
for recorder in "${RECORDERS[@]}"; do
	use "$recorder"
	# The list of sources is passed open, since the ordinary user may not reach it.
	with_sources() { "${RECORD[@]}" "$1" "${@:4}" <"$3"; }
	run_build with_sources
	examine
	row "$recorder" "$SAMPLES samples, $WHOLE% whole, $LOST lost"
	[ "$recorder" = cairn ] || continue
	target "whole stacks" "$WHOLE" 'at least' 95 %
	target "lost samples" "$LOST" 'at most' 0
done

heading "200 threads that start at once, and work for 25 ms each"
for recorder in "${RECORDERS[@]}"; do
	use "$recorder"
	"${RECORD[@]}" "$WORK/workloads" crowd 25
	examine
	row "$recorder" "$SAMPLES samples, $LOST lost"
	[ "$recorder" != cairn ] || target "lost samples" "$LOST" 'at most' 0
done

heading "A known split of 50/30/20"
use cairn
"${RECORD[@]}" "$WORK/workloads" split 2000
read -r error shares < <(cairn report --json "$FILE" | jq -r '.total as $all |
	[("half", "three_tenths", "fifth") as $name | .rows[] | select(.name == $name) | (1000 * .total / $all | round) / 10] |
	"\([.[0] - 50, .[1] - 30, .[2] - 20 | fabs] | max) \(map(tostring) | join("/"))"')
row cairn "$shares"
target "largest error" "$(calc "$error" 1)" 'at most' 3 " points"

cpu_ns() { cat /proc/"$1"/task/*/schedstat | awk '{ sum += $1 } END { printf "%.0f", sum }'; }
memory_mb() { awk '/^RssAnon/ { printf "%.0f", $2 / 1000 }' "/proc/$1/status"; }

heading "The recorder's CPU time against Python's, once it is warm"
for recorder in "${RECORDERS[@]}"; do
	use "$recorder"
	from=$((END / 6)) to=$((END / 3))
	[ "$recorder" != cairn ] || to=$END
	"${RECORD[@]}" /usr/bin/python3.11 -c 'import runpy, sys
script = sys.argv.pop(1)
while True: runpy.run_path(script, run_name="__main__")' "$WORK/compile_library.py" 600 >/dev/null 2>&1 &
	pid=$!
	sleep "$from"
	python=$(pgrep -P $pid)
	own=$(cpu_ns $pid) theirs=$(cpu_ns "$python") memory=$(memory_mb $pid)
	sleep $((to - from))
	cost=$(calc "100 * ($(cpu_ns $pid) - $own) / ($(cpu_ns "$python") - $theirs)" 2)
	row "$recorder" "$cost% from $from s to $to s; memory $memory MB, then $(memory_mb $pid) MB"
	kill -KILL "$python"
	wait $pid 2>/dev/null || true
	[ "$recorder" != cairn ] || target "CPU time" "$cost" 'at most' 2 %
done

heading "Starting and stopping"
timed "perf record --no-bpf-event -g true" perf record --no-bpf-event -g -N -o "$WORK/true.data" true
theirs=$SECONDS_TAKEN
timed "cairn record -- true" cairn record -o "$WORK/true.cairn" -- true
speedup "cairn record -- true" "$theirs" "$SECONDS_TAKEN" 5
[ ${#as_user[@]} -gt 0 ] || exit 0
# Root also samples the kernel, and then has to read all of kallsyms.
timed "the same as an ordinary user" "${as_user[@]}" "$WORK/cairn" record -o "$WORK/own.cairn" -- true
speedup "cairn record -- true, as an ordinary user" "$theirs" "$SECONDS_TAKEN" 5
