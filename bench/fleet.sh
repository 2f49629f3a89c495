#!/usr/bin/env bash
# One minute of 1,000 hosts: pushing it to ClickHouse, and pulling its sum against adding the files up locally.
# Each host has one busy core, sampled at cairn's default rate, with stacks drawn from the Python recording.
# shellcheck source=bench/common.sh
source bench/common.sh
source tools/clickhouse.sh

hosts=${FLEET_HOSTS:-1000} hz=997
files=$DATA/fleet-$hosts
if [ ! -d "$files" ]; then
	data=$(recording dwarf)
	say "simulating $hosts hosts"
	mkdir -p "$files.new"
	simulate_hosts "$data" "$files.new" "$hosts" $hz
	mv "$files.new" "$files"
fi

work=$(mktemp -d)
trap 'clickhouse_kill "$work/server"; rm -rf "$work"' EXIT
read -r http tcp < <(free_ports 2)
url=http://127.0.0.1:$http
clickhouse_configure "$work/server" "$http" "$tcp"
clickhouse_start "$work/server"
cairn push --url "$url" --init -q

heading "$hosts hosts' profiles of $((60 * hz)) samples, and ClickHouse $(clickhouse_sql "$url" 'SELECT version()')"
RUNS=1 timed "cairn push, of all files" cairn push --url "$url" --label service=web "$files"
echo "  -> $(calc "$hosts / $SECONDS_TAKEN" 0) profiles a second"
stored=$(clickhouse_sql "$url" "SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = 'cairn'")
echo "  -> $((stored / hosts)) bytes stored for each, whose file has $(($(du -sb "$files" | cut -f1) / hosts))"

timed "cairn pull" cairn pull --url "$url" --label service=web -o "$work/sum.cairn"
pull=$SECONDS_TAKEN
# The quickest way to add files up locally, and it writes no file.
CAIRN_BENCH_PEER_RUNS=${CAIRN_BENCH_PEER_RUNS:-1} timed "cairn report, of all files" \
	cairn report --limit 0 -o "$work/local.txt" "$files"/*.cairn
speedup "pull against merging locally" "$SECONDS_TAKEN" "$pull" 5
cairn report --limit 0 "$work/sum.cairn" | cmp - "$work/local.txt"
