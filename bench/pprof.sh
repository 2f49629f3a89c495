#!/usr/bin/env bash
# The deep recording as a pprof profile, against pprof itself.
# shellcheck source=bench/common.sh
source bench/common.sh

profile=${PPROF_FILE:-$DATA/deep.pb.gz}
if [ ! -f "$profile" ]; then
	data=$(recording deep)
	say "converting the deep recording"
	cairn export -o "$profile" "$data"
fi

heading "the deep recording as pprof, $(calc "$(stat -c %s "$profile") / 1e6" 0) MB"
timed "cairn report" cairn report "$profile"
ours=$SECONDS_TAKEN
if ! command -v go >/dev/null; then
	say "go is not on PATH, so there is nothing to compare with"
	exit
fi
# The tool itself, so that neither building it nor the go command is measured.
pprof=$(CGO_ENABLED=0 go tool -n pprof)
timed "go tool pprof -top" "$pprof" -top -symbolize=none "$profile"
speedup "report against pprof -top" "$SECONDS_TAKEN" "$ours" 5
