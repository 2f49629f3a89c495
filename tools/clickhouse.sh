# shellcheck shell=bash
# Throwaway ClickHouse servers on 127.0.0.1, for the tests and the benchmark. Each lives in a folder of its own.

CLICKHOUSE_ROOT=$("$(dirname "${BASH_SOURCE[0]}")/fetch-clickhouse")
export no_proxy=127.0.0.1,localhost
unset CLICKHOUSE_USER CLICKHOUSE_PASSWORD

# free_ports N
free_ports() {
	python3 -c '
import socket, sys
sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(int(sys.argv[1]))]
print(*(s.getsockname()[1] for s in sockets))' "$1"
}

# clickhouse_configure DIR HTTP_PORT TCP_PORT [XML]: the server will not outlive the calling script.
clickhouse_configure() {
	local dir=$1 access='<networks><ip>127.0.0.1</ip></networks><quota>default</quota>'
	local memory='<max_memory_usage_for_all_queries>2000000000</max_memory_usage_for_all_queries>'
	mkdir -p "$dir/data"
	echo $$ >"$dir/owner"
	echo "http://127.0.0.1:$2" >"$dir/url"
	cat >"$dir/config.xml" <<END
<yandex>
	<listen_host>127.0.0.1</listen_host><http_port>$2</http_port><tcp_port>$3</tcp_port>
	<path>$dir/data/</path><tmp_path>$dir/data/tmp/</tmp_path><users_config>users.xml</users_config>
	<logger><level>warning</level><log>$dir/server.log</log></logger>
	<send_crash_reports><enabled>false</enabled></send_crash_reports>
	<mark_cache_size>268435456</mark_cache_size><timezone>UTC</timezone>
	${4:-}
</yandex>
END
	cat >"$dir/users.xml" <<END
<yandex>
	<profiles><default>$memory</default><reader>$memory<readonly>1</readonly></reader></profiles>
	<quotas><default/></quotas>
	<users>
		<default><password/><profile>default</profile>$access</default>
		<writer><password>writer-secret</password><profile>default</profile>$access</writer>
		<reader><password>reader-secret</password><profile>reader</profile>$access</reader>
	</users>
</yandex>
END
}

# clickhouse_start DIR...: return when they all answer.
clickhouse_start() {
	local dir libraries=("$CLICKHOUSE_ROOT"/usr/lib/*-linux-*)
	for dir in "$@"; do
		# Merges and caches are outside ClickHouse's own limit, hence the ulimit, in KiB.
		# shellcheck disable=SC2016
		env -C "$dir" bash -c '
			ulimit -c 0 -d 4000000
			LD_LIBRARY_PATH=$1 "$0" --config-file="$PWD/config.xml" &
			echo $! >pid
			tail --pid="$(<owner)" -f /dev/null &
			wait -n
			kill -KILL $(jobs -rp)' "$CLICKHOUSE_ROOT/usr/sbin/clickhouse-server" "${libraries[0]}" \
			</dev/null >"$dir/output" 2>&1 3>&- 4>&- &
		disown
	done
	for dir in "$@"; do
		for _ in $(seq 600); do
			! curl -sf -o /dev/null "$(<"$dir/url")/ping" || continue 2
			[ ! -s "$dir/pid" ] || kill -0 "$(<"$dir/pid")" 2>/dev/null || break
			sleep 0.1
		done
		echo "ClickHouse did not start:" >&2
		cat "$dir/output" "$dir/server.log" >&2
		return 1
	done
}

# clickhouse_kill DIR...: as a crash would.
clickhouse_kill() {
	local dir pid
	for dir in "$@"; do
		[ -f "$dir/pid" ] || continue
		pid=$(<"$dir/pid")
		rm "$dir/pid"
		kill -KILL "$pid" 2>/dev/null || continue
		# Its threads hold the ports and the lock on its folder until the last is gone.
		while ps -L -o stat= -p "$pid" | grep -qv Z; do sleep 0.02; done
	done
}

# clickhouse_sql URL STATEMENT
clickhouse_sql() {
	curl -sS --fail-with-body --data-binary "$2" "$1"
}
