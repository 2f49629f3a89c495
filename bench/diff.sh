#!/usr/bin/env bash
# How often `cairn diff` is wrong on real recordings, five a side and interleaved.
source bench/common.sh

comparisons=${DIFF_COMPARISONS:-20}
work=$DATA/diff
mkdir -p "$work"

# flagged BEFORE_COMMAND... -- AFTER_COMMAND...: record both in turns and print what changed.
flagged() {
	local before=() run
	while [ "$1" != -- ]; do before+=("$1") && shift; done
	shift
	for run in 1 2 3 4 5; do
		cairn record -q -o "$work/before$run.cairn" -- "${before[@]}" 2>/dev/null
		cairn record -q -o "$work/after$run.cairn" -- "$@" 2>/dev/null
	done
	cairn diff --json "$work"/before?.cairn --vs "$work"/after?.cairn 2>/dev/null |
		jq -r '[(.whole + {name: "(whole)"}), .rows[] | select(.verdict != "unchanged") | .name] | join(" ")'
}

heading "diff: gcc -O2 on one of zlib's examples, against itself"
compile=(gcc -w -O2 -g -c -o /dev/null /usr/share/doc/zlib1g-dev/examples/gun.c)
alarms=0
for _ in $(seq "$comparisons"); do
	[ -z "$(flagged "${compile[@]}" -- "${compile[@]}")" ] || alarms=$((alarms + 1))
done
target "comparisons that flagged anything, $alarms of $comparisons" "$(calc "100 * $alarms / $comparisons" 0)" 'at most' 5 %

heading "diff: one of three functions does twice its work"
gcc -O2 -g -o "$work/three_jobs" tests/programs/three_jobs.c
echo "  flagged: $(flagged "$work/three_jobs" 100 60 40 -- "$work/three_jobs" 100 120 40) (the function is hash)"
