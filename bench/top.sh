# shellcheck shell=bash
# How quickly cairn top answers keys on the deep recording, and what it costs live.
#
#   CAIRN_BENCH_TOP_SECONDS  how long memory is watched (default 600; that part needs little CPU)
#   CAIRN_BENCH_TOP_PARTS    which of "keys cpu memory" to run (default all)
source bench/common.sh

WATCH_SECONDS=${CAIRN_BENCH_TOP_SECONDS:-600}
CPU_SECONDS=20
scratch=$(mktemp -d)
term() { tmux -S "$scratch/tmux" -u -f /dev/null "$@"; }
trap 'term kill-server 2>/dev/null; rm -rf "$scratch"' EXIT

# start_top ARGUMENT...: sets PID, once the first screen is there.
start_top() {
	term new-session -d -s "top$((++started))" -x 160 -y 50 cairn top "$@"
	PID=$(term display -p '#{pane_pid}')
	until term capture-pane -p | grep -q '1 Top'; do
		kill -0 "$PID"
		sleep 0.1
	done
}
started=0

# The CPU time of all threads, in milliseconds.
cpu_ms() { cat /proc/"$PID"/task/*/schedstat | awk '{ sum += $1 } END { printf "%.2f", sum / 1e6 }'; }

memory_kb() { awk '$1 == "RssAnon:" { print $2 }' "/proc/$PID/status"; }

# answer LABEL KEY...: the slowest of these keys, each timed from its arrival until top waits for the next.
# That is all computation, so CPU time measures it without the delays of tmux. Raises WORST.
answer() {
	local label=$1 key before slowest=0
	shift
	for key in "$@"; do
		before=$(cpu_ms)
		term send-keys "$key"
		until [ "$(cpu_ms)" != "$before" ] && [ "$(cut -d ' ' -f 3 "/proc/$PID/stat")" = S ]; do sleep 0.01; done
		slowest=$(calc "($(cpu_ms) - $before > $slowest ? $(cpu_ms) - $before : $slowest)" 1)
	done
	printf '  %-58s %8.1f ms\n' "$label" "$slowest"
	WORST=$(calc "($slowest > $WORST ? $slowest : $WORST)" 1)
}

# visit LABEL KEY: a change of view, which counts towards SWITCHING instead.
visit() {
	local moving=$WORST
	WORST=$SWITCHING
	answer "$@"
	SWITCHING=$WORST WORST=$moving
}

bench_keys() {
	heading "cairn top on the deep recording, 160x50: the slowest key"
	local file begin steps=(j j j j j j j j j j j j)
	file=$(recording deep)
	begin=$EPOCHREALTIME
	start_top "$file"
	printf '  %-58s %8.3f s %7.0f MB\n' "loading, until the first screen" "$(calc "$EPOCHREALTIME - $begin")" \
		$(($(memory_kb) / 1024))
	WORST=0 SWITCHING=0
	answer "Top: moving" "${steps[@]}" NPage G g
	visit "to Paths" 2
	answer "Paths: moving" "${steps[@]}" G g
	visit "to Functions" 3
	answer "Functions: moving, by self" g "${steps[@]}" NPage G
	answer "Functions: moving, by total" s "${steps[@]}" "${steps[@]}" NPage NPage
	answer "Functions: walking and unfolding" Tab Enter BSpace Tab l j l e Enter BSpace
	visit "to Tree" 4
	answer "Tree: unfolding and moving" l l l l l l e "${steps[@]}" h h g
	visit "to the inverted tree" i
	answer "inverted tree: unfolding and moving" l l l l l l l l g e g h j e NPage NPage
	visit "to Flame" 5
	answer "Flame: moving and zooming" k k k k l Enter PPage PPage e Enter BSpace BSpace g
	visit "to the inverted flame graph" i
	answer "inverted flame graph: moving and zooming" k k Enter k k BSpace
	visit "to Code" 6
	visit "to Code, of the next four functions by total" 3 g j 6 3 j 6 3 j 6 3 j 6
	visit "to Threads" 7
	target "moving and expanding" "$WORST" 'at most' 50 ' ms'
	target "switching view" "$SWITCHING" 'at most' 500 ' ms'
	answer "no target: narrowing to a process, which analyses anew" j Enter
	answer "no target: searching the tree" 4 i / c h e c k Enter N N
	term send-keys q
}

bench_cpu() {
	heading "cairn top live at 997 Hz on a busy Python, all threads together"
	local mode before begin
	for mode in delta accumulate; do
		# shellcheck disable=SC2046
		start_top $([ $mode = delta ] || echo --accumulate) -- \
			sh -c 'while :; do /usr/bin/python3.11 bench/programs/compile_library.py 600; done'
		sleep 3 # symbols are read once, at the start
		before=$(cpu_ms) begin=$EPOCHREALTIME
		sleep $CPU_SECONDS
		# A workload that had less than a core would flatter the figure.
		echo "  $(term capture-pane -p | sed -n '1s/ samples.*/ samples on the last screen/p')"
		target "$mode mode" "$(calc "($(cpu_ms) - $before) / 10 / ($EPOCHREALTIME - $begin)" 2)" 'at most' 3 '% of a core'
		term send-keys q
	done
}

bench_memory() {
	heading "cairn top in delta mode over $WATCH_SECONDS s of short-lived processes"
	start_top -- sh -c 'while :; do awk "BEGIN { for (i = 0; i < 50000; i++) s += i }"; sleep 0.05; done'
	local tenth sizes=()
	for tenth in $(seq 10); do
		sleep "$(calc "$WATCH_SECONDS / 10")"
		sizes[tenth]=$(memory_kb)
	done
	echo "  kB after each tenth: ${sizes[*]}"
	target "growth after the first fifth" "$(calc "100 * (${sizes[10]} - ${sizes[2]}) / ${sizes[2]}" 1)" 'at most' 10 %
	term send-keys q
}

term start-server \; set -g exit-empty off
for part in ${CAIRN_BENCH_TOP_PARTS:-keys cpu memory}; do
	"bench_$part"
done
