#!/usr/bin/env bash
# How fast `perf script` text is read: the start of the deep recording's, since all of it takes over 6 GB.
# shellcheck source=bench/common.sh
source bench/common.sh

text=$DATA/deep.txt
if [ ! -f "$text" ]; then
	data=$(recording deep)
	say "printing the deep recording with perf script"
	# perf ends with SIGPIPE once awk has enough.
	{ perf script -i "$data" --no-inline 2>/dev/null || true; } |
		awk -v limit="${TEXT_MB:-1000}" '{ print; size += length + 1 } !NF && size >= limit * 1e6 { exit }' >"$text.new"
	mv "$text.new" "$text"
fi
megabytes=$(calc "$(stat -c %s "$text") / 1e6" 0)

heading "perf script text of the deep recording, $megabytes MB"
timed "wc -l" wc -l "$text"
timed "cairn report" cairn report "$text"
target "reading rate" "$(calc "$megabytes / $SECONDS_TAKEN" 0)" 'at least' 500 ' MB/s'
