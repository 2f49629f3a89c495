# shellcheck shell=bash
# What every benchmark sources. They run in the project's root with build/ first on PATH.
#
#   CAIRN_BENCH_DIR        where recordings are kept between runs (default build/bench-data; about 3 GB)
#   CAIRN_BENCH_RUNS       runs of each command, of which the median counts (default 5)
#   CAIRN_BENCH_PEER_RUNS  the same for a command whose first run takes over ten seconds (default: as above)
set -euo pipefail
source tools/common.sh

mkdir -p "${CAIRN_BENCH_DIR:=build/bench-data}"
DATA=$(realpath "$CAIRN_BENCH_DIR")
RUNS=${CAIRN_BENCH_RUNS:-5}
source bench/workloads.sh

heading() { printf '\n== %s\n' "$*"; }

calc() { awk "BEGIN { printf \"%.${2:-3}f\", $1 }"; }

samples() { cairn info --no-inline --json "$1" 2>/dev/null | jq '.events[0].samples'; }

# timed LABEL COMMAND...: print and set SECONDS_TAKEN (median wall time) and PEAK_MB (highest RssAnon).
# Arguments that are files are read first, because the page cache may have dropped them.
timed() {
	local label=$1 results=() runs=$RUNS argument
	shift
	while [ ${#results[@]} -lt "$runs" ]; do
		for argument in "$@"; do [ ! -f "$argument" ] || cat "$argument" >/dev/null; done
		results+=("$(measure "$@")")
		[ "${results[0]%%.*}" -lt 10 ] || runs=${CAIRN_BENCH_PEER_RUNS:-$RUNS}
	done
	SECONDS_TAKEN=$(printf '%s\n' "${results[@]}" | sort -n | awk '{ v[NR] = $1 } END { print v[int((NR + 1) / 2)] }')
	PEAK_MB=$(printf '%s\n' "${results[@]}" | sort -k3 -n | awk 'END { print $3 }')
	printf '  %-58s %8.3f s %7.0f MB  (%d runs)\n' "$label" "$SECONDS_TAKEN" "$PEAK_MB" ${#results[@]}
}

# target LABEL VALUE 'at least'|'at most' LIMIT [UNIT]
target() {
	local verdict=MISSED operator='>='
	[ "$3" = 'at least' ] || operator='<='
	[ "$(calc "($2 $operator $4)" 0)" = 0 ] || verdict=met
	printf '  -> %s: %s%s (%s %s%s: %s)\n' "$1" "$2" "${5:-}" "$3" "$4" "${5:-}" $verdict
}

# speedup LABEL PEER_SECONDS OUR_SECONDS TIMES
speedup() { target "$1" "$(calc "$2 / $3" 1)" 'at least' "$4" x; }
