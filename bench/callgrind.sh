#!/usr/bin/env bash
# Source lines for every frame of the dwarf recording: a Callgrind file against perf script.
#
#   CAIRN_BENCH_PEER_LIMIT  seconds after which perf is stopped (default 120)
# shellcheck source=bench/common.sh
source bench/common.sh

data=$(recording dwarf)
limit=${CAIRN_BENCH_PEER_LIMIT:-120}

heading "the dwarf recording with source lines"
timed "cairn export --format callgrind" cairn export --format callgrind "$data"
ours=$SECONDS_TAKEN
# shellcheck disable=SC2016
RUNS=1 CAIRN_BENCH_PEER_RUNS=1 timed "perf script -F +srcline, for at most $limit s" \
	sh -c 'timeout -s KILL "$0" perf script -F +srcline -i "$1" || [ $? = 137 ]' "$limit" "$data"
if [ "$(calc "($SECONDS_TAKEN >= $limit)" 0)" = 1 ]; then
	speedup "export against perf script, which was stopped, so a lower bound" "$limit" "$ours" 30
else
	speedup "export against perf script" "$SECONDS_TAKEN" "$ours" 30
fi
