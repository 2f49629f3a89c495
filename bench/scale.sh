#!/usr/bin/env bash
# Ten times the deep recording. Each copy has processes of its own, and so its own JIT code and stacks, as ten real
# runs would. The long file is ten times as large on disk too, and is removed afterwards.
source bench/common.sh

PID_STEP=4194304 # above any real pid
short=$(recording deep)
long=$DATA/deep-ten-times.data
maps=()
trap 'rm -f "$long" "${maps[@]}"' EXIT
repeat_recording 10 $PID_STEP "$short" >"$long"
for map in "$DATA"/perf-*.map; do
	pid=${map##*/perf-}
	for round in {1..9}; do
		maps+=("/tmp/perf-$((${pid%.map} + round * PID_STEP)).map")
		cp -p "$map" "${maps[-1]}"
	done
done
sync "$long"

heading "ten times the deep recording"
timed "cairn report --no-inline, $(samples "$short") samples" cairn report --no-inline "$short"
seconds=$SECONDS_TAKEN memory=$PEAK_MB
timed "cairn report --no-inline, $(samples "$long") samples" cairn report --no-inline "$long"
target "time for ten times the samples and stacks" "$(calc "$SECONDS_TAKEN / $seconds" 1)" 'at most' 12 x
echo "  memory grew $(calc "$PEAK_MB / $memory" 1) times"
