#!/usr/bin/env bash
# The web page of the deep recording: its size, how fast it draws and answers, and whether its totals are exact.
# shellcheck source=bench/common.sh
source bench/common.sh

data=$(recording deep)
page=$DATA/deep.html

heading "the deep recording as a web page"
timed "cairn export -o deep.html" cairn export -o "$page" "$data"
target "size" "$(calc "$(stat -c %s "$page") / 1e6" 1)" 'at most' 12 " MB"
times=$(node bench/programs/page_times.mjs "$page" "$RUNS")
read -r drawn filled zoom invert drag <<<"$times"
target "graph drawn" "$drawn" 'at most' 3000 " ms"
target "slowest zoom" "$zoom" 'at most' 100 " ms"
printf '  table filled after %d ms; inverting takes %d ms and a dragged range %d ms\n' "$filled" "$invert" "$drag"
node tests/page/scenarios.mjs totals "$page" "$data"
echo "  -> every function's self and total equal those of cairn report"
