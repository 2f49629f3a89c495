# What the tests of push and pull share. Each test has a database of its own, $DB, on the server at $URL.
# shellcheck source=tools/clickhouse.sh
source "$PROJECT/tools/clickhouse.sh"

export HOME=$BATS_FILE_TMPDIR TZ=UTC # no netrc file

# start_proxy [PEM]: set PROXY to the host and port of tests/programs/fleet_proxy.py, in front of $URL.
start_proxy() {
	PROXY=127.0.0.1:$(free_ports 1)
	python3 "$PROGRAMS/fleet_proxy.py" "${PROXY##*:}" "${URL##*:}" "$@" >proxy.log 2>&1 3>&- &
	proxy_pid=$!
	wait_until grep -qs listening proxy.log
}

wait_until() {
	for _ in $(seq 1200); do
		! "$@" || return 0
		sleep 0.05
	done
	fail "gave up waiting for: $*"
}

teardown() {
	[ -z "${proxy_pid:-}" ] || kill "$proxy_pid"
}

# A later --url overrides these.
push() { cairn push --url "$URL" --database "$DB" "$@"; }
pull() { cairn pull --url "$URL" --database "$DB" -q "$@"; }
sql() { clickhouse_sql "$URL/?database=$DB" "$1"; }

# pulled OPTION...: the stacks that pull gives, folded and on one line.
pulled() {
	pull "$@" | cairn export --format folded - | sort | paste -sd,
}

# timeline FILE: 150 samples of main;minuteN, one a second from 2026-03-10T12:00:30Z.
timeline() {
	local second
	for second in $(seq 30 179); do
		printf 'demo 10/10 [000] %d.000000: 1 cpu-clock:\n\t401000 minute%d (/bin/demo)\n\t402000 main (/bin/demo)\n\n' \
			$((second + 100)) $((second / 60))
	done >"$1"
	touch -d 2026-03-10T12:02:59Z "$1"
}
export WHOLE_TIMELINE='main;minute0 30,main;minute1 60,main;minute2 60'

# assert_same_views PULLED FILE...: standard error is compared too, for its warnings.
assert_same_views() {
	local view
	for view in 'report --limit 0' 'report --json' 'report --group-by image' 'calltree --pct 0'; do
		# shellcheck disable=SC2086
		assert_equal "$(cairn $view "$1" 2>&1)" "$(cairn $view "${@:2}" 2>&1)" || return
	done
}

# stored_sums FILE...: all that push and pull must keep of these files.
stored_sums() {
	fleet_profile show "$@" | python3 -c '
import collections, sys
sums = collections.defaultdict(lambda: [0, 0])
for count, weight, what in map(str.split, sys.stdin):
    sums[what][0] += int(count)
    sums[what][1] += int(weight)
print(*sorted(sums.items()), sep="\n")'
}
