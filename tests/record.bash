# What the tests of record and stat share. They work in a folder that an ordinary user can reach too.
# shellcheck disable=SC2034 # the tests use what is set here
load helpers

setup_file() {
	! would_skip need_sampling || return 0
	OPEN=$(mktemp -d /tmp/cairn-test.XXXXXX)
	export OPEN PATH=$OPEN:$PATH
	chmod 755 "$OPEN"
	cp "$(command -v cairn)" "$OPEN"
	gcc -O2 -g -pthread -o "$OPEN/workloads" "$PROGRAMS/workloads.c"
}

teardown_file() {
	[ -z "${OPEN:-}" ] || rm -rf "$OPEN"
}

setup() {
	STARTED=() AS_USER=() TEST_SHELL=$BASHPID
	need_sampling
	mkdir -m 777 "$OPEN/$BATS_TEST_NUMBER"
	cd "$OPEN/$BATS_TEST_NUMBER" || return
}

teardown() {
	local pid
	for pid in "${STARTED[@]}"; do
		# One that has been waited for is no longer ours.
		[ "$(ps -o ppid= -p "$pid" | tr -d ' ')" != "$TEST_SHELL" ] || xargs kill -KILL "$pid" <<<"$(pgrep -P "$pid")" || true
		wait "$pid" 2>/dev/null || true
	done
}

# start COMMAND...: run it in the background, as $PID, until the test ends at the latest.
start() {
	"$@" 3>&- &
	PID=$!
	STARTED+=("$PID")
}

# finished PID: wait for it and set $status.
finished() {
	status=0
	wait "$1" || status=$?
}

eventually() {
	for _ in $(seq 1200); do
		"$@" && return
		sleep 0.05
	done
	fail "never came true: $*"
}

need_root() {
	[ "$(id -u)" = 0 ] || skip "this needs root"
}

# Sets AS_USER to what goes before a command to run it without privileges. An id of its own has its own mlock allowance.
need_ordinary_user() {
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" = 2 ] || skip "kernel.perf_event_paranoid is not 2"
	local id=$((61000 + $$ % 4000))
	[ "$(id -u)" != 0 ] || AS_USER=(setpriv --reuid "$id" --regid "$id" --clear-groups)
}

# fact FILTER [FILE...]: a part of `cairn info --json`.
fact() {
	local filter=$1
	shift
	cairn info --json "$@" 2>/dev/null | jq -r "$filter"
}

# weight PATTERN [VIEW ARGUMENT...]: the summed weight of the folded stacks that match.
weight() {
	local pattern=$1
	shift
	cairn export --format folded "$@" 2>/dev/null | sed -E 's/ ([0-9]+)$/\t\1/' |
		PATTERN=$pattern awk -F '\t' '$1 ~ ENVIRON["PATTERN"] { sum += $2 } END { printf "%.0f\n", sum }'
}

percent() {
	awk -v part="$1" -v whole="$2" 'BEGIN { printf "%.2f\n", 100 * part / whole }'
}

# share PATTERN [VIEW ARGUMENT...]: that as a percentage of all.
share() {
	percent "$(weight "$@")" "$(weight . "${@:2}")"
}

has_samples() {
	[ "$(fact '.events[0].samples // 0' "$1")" -ge "${2:-1}" ] 2>/dev/null
}
