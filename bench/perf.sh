#!/usr/bin/env bash
# Reading perf.data, beside perf report and samply (used when it is on PATH).
source bench/common.sh

describe() {
	heading "$1: $(du -m "$file" | cut -f1) MB, $(samples "$file") samples"
}

file=$(recording deep)
describe deep
timed "perf report --stdio --no-inline -g none" perf report --stdio --no-inline -g none -i "$file"
peer=$SECONDS_TAKEN
timed "cairn report --no-inline" cairn report --no-inline "$file"
speedup "against perf" "$peer" "$SECONDS_TAKEN" 30
target "peak memory" "$PEAK_MB" 'at most' 400 ' MB'

file=$(recording dwarf)
describe dwarf
timed "perf report --stdio --no-inline" perf report --stdio --no-inline -i "$file"
peer=$SECONDS_TAKEN
timed "cairn calltree --no-inline" cairn calltree --no-inline "$file"
ours=$SECONDS_TAKEN
speedup "against perf" "$peer" "$ours" 15
if command -v samply >/dev/null; then
	timed "samply import --save-only" samply import --save-only -o "$DATA/samply.json.gz" "$file"
	speedup "against samply" "$SECONDS_TAKEN" "$ours" 2.5
else
	echo "  samply is not on PATH, so it is left out"
fi
timed "perf report --stdio" perf report --stdio -i "$file"
peer=$SECONDS_TAKEN
timed "cairn calltree" cairn calltree "$file"
speedup "against perf, with inlined calls" "$peer" "$SECONDS_TAKEN" 50

# For both, a stack is complete if its outermost frame is the entry of the program or of the dynamic linker.
entries='^(_start|_dl_start_user)$'
perfs=$(perf script --no-inline -F ip,sym -i "$file" 2>/dev/null | awk -v entries="$entries" '
	BEGIN { RS = "" } { complete += $NF ~ entries } END { printf "%.2f", 100 * complete / NR }')
ours=$(cairn export --format folded --samples --no-inline "$file" 2>/dev/null | awk -F '[; ]' -v entries="$entries" '
	{ all += $NF; complete += $1 ~ entries ? $NF : 0 } END { printf "%.2f", 100 * complete / all }')
target "complete stacks, with perf's share as the limit" "$ours" 'at least' "$perfs" %

file=$(recording build)
describe build
timed "perf report --stdio --no-inline" perf report --stdio --no-inline -i "$file"
peer=$SECONDS_TAKEN
timed "cairn calltree --no-inline" cairn calltree --no-inline "$file"
speedup "against perf" "$peer" "$SECONDS_TAKEN" 50
