#!/usr/bin/env bats
# push and pull on two shards, and when servers or connections fail.
# shellcheck disable=SC2154,SC2030,SC2031,SC2119,SC2120 # `run` sets $status; each test sets its own $DB, with an optional suffix
load helpers
load fleet

setup_file() {
	local http tcp other_http other_tcp cluster
	read -r http tcp other_http other_tcp < <(free_ports 4)
	export SERVER=$BATS_FILE_TMPDIR/server URL=http://127.0.0.1:$http
	export OTHER=$BATS_FILE_TMPDIR/other OTHER_URL=http://127.0.0.1:$other_http
	cluster=$(printf '<shard><replica><host>127.0.0.1</host><port>%s</port></replica></shard>' "$tcp" "$other_tcp")
	cluster="<remote_servers><profiles>$cluster</profiles></remote_servers>"
	clickhouse_configure "$SERVER" "$http" "$tcp" "$cluster"
	clickhouse_configure "$OTHER" "$other_http" "$other_tcp" "$cluster"
	clickhouse_start "$SERVER" "$OTHER"
}

teardown_file() { clickhouse_kill "$SERVER" "$OTHER"; }

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	timeline in.txt
}

one_server() {
	DB=single$BATS_TEST_NUMBER${1:-}
	push -q --init
}

# As docs/fleet.md says, with the example's statements.
two_shards() {
	DB=sharded$BATS_TEST_NUMBER${1:-}
	local url statement
	for url in "$URL" "$OTHER_URL"; do
		push -q --url "$url" --database "${DB}_shard" --init
		while read -r statement; do
			clickhouse_sql "$url" "${statement//cairn/$DB}"
		done < <(grep -v '^--' "$PROJECT/examples/clickhouse/distributed.sql")
	done
}

@test "two shards give the same views as the files, through either server" {
	two_shards
	local i table url
	for i in $(seq 40); do printf 'main;f%d;g%d %d\n' "$i" $((i % 3)) "$i" >"$i.folded"; done
	push ./*.folded
	push --url "$OTHER_URL" ./*.folded
	push --url "$OTHER_URL" -l again=yes ./*.folded
	for url in "$URL" "$OTHER_URL"; do
		for table in frames stacks sums; do
			assert_between "$(clickhouse_sql "$url" "SELECT count() FROM ${DB}_shard.$table")" 1 79
		done
		CLICKHOUSE_USER=reader CLICKHOUSE_PASSWORD=reader-secret pull --url "$url" -o sum.cairn
		assert_same_views sum.cairn ./*.folded
	done
}

@test "a push that broke off is not seen, and its repetition counts once" {
	start_proxy
	local layout
	for layout in one_server two_shards; do
		$layout
		run -69 push --url "http://$PROXY/first-row/INTO+sums" --remove in.txt
		assert_equal "$(sql 'SELECT uniqExact(part), max(parts) FROM sums')" $'1\t3'
		run -66 pull -o out.cairn
		push in.txt
		assert_equal "$(pulled)" "$WHOLE_TIMELINE"
	done
}

@test "a lost reply, or a request that arrives twice, counts once" {
	start_proxy
	local layout
	for layout in one_server two_shards; do
		$layout lost
		run -69 push --url "http://$PROXY/no-reply/INTO+sums" --remove in.txt
		push in.txt
		assert_equal "$(pulled)" "$WHOLE_TIMELINE"
		$layout twice
		push --url "http://$PROXY/twice/INSERT" in.txt
		assert_equal "$(sql 'SELECT count() FROM sums')" 6
		assert_equal "$(pulled)" "$WHOLE_TIMELINE"
	done
}

@test "a server that is killed during a push: the file stays, and pushing again gives the same report" {
	start_proxy
	local layout table pusher
	for layout in one_server two_shards; do
		for table in stacks sums; do
			$layout $table
			push --url "http://$PROXY/stall/INTO+$table" --remove in.txt 3>&- &
			pusher=$!
			wait_until test -e stalled
			clickhouse_kill "$SERVER"
			# libcurl tries a broken connection once more.
			while kill -0 $pusher 2>/dev/null; do rm -f stalled && sleep 0.02; done
			status=0
			wait $pusher || status=$?
			assert_equal $status 69
			run -69 push --remove in.txt
			run -69 pull -o out.cairn

			clickhouse_start "$SERVER"
			run -66 pull -o out.cairn
			push in.txt
			pull -o out.cairn
			assert_same_views out.cairn in.txt
		done
	done
}

@test "with a shard down, push fails and pull gives no partial sum" {
	two_shards
	push - <<<'earlier 1'
	clickhouse_kill "$OTHER"
	run -69 push --remove in.txt
	run -69 pull -o out.cairn
	clickhouse_start "$OTHER"
	push --remove in.txt
	[ ! -e in.txt ]
	assert_equal "$(pulled --until 2026-03-11)" "$WHOLE_TIMELINE"
}

@test "a file is removed only if the server really has it" {
	one_server
	start_proxy
	run -69 push --url "http://$PROXY/swallow/INTO+sums" --remove in.txt
	[ -f in.txt ]
}

@test "what is not ClickHouse is told apart, not followed, and not quoted" {
	one_server
	start_proxy
	run -69 push --url "http://$PROXY/page/" in.txt
	assert_contains "$output" "does not answer as ClickHouse"
	run -69 push --url "http://$PROXY/redirect/" in.txt
	assert_contains "$output" "redirects are not followed"
	CLICKHOUSE_PASSWORD=secret run -69 push --url "http://$PROXY/echo/" in.txt
	assert_lacks "$output" Basic
	run -69 push --url "http://$PROXY/escape/" in.txt
	assert_contains "$output" '\x1b[2Jgone'
	run -69 push --url "http://$PROXY/silent/" --timeout 0.2 in.txt
	assert_contains "$output" "--timeout"
}

@test "damaged replies are refused" {
	one_server
	start_proxy
	push in.txt
	local query fault
	for query in FROM+contexts FROM+stacks FROM+frames ARRAY+JOIN argMin sumForEach; do
		for fault in cut-50 cut-99 flip-0 flip-17 flip-55 flip-80; do
			# Only its totals can show that the overview is wrong.
			[[ $query/$fault != sumForEach/flip-[1-9]* ]] || continue
			run pull --url "http://$PROXY/$fault/$query" -o out.cairn
			[[ $status = 6[59] && ! -e out.cairn ]] || fail "$fault in $query: status $status: $output"
		done
	done
}

@test "TLS is verified" {
	one_server
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test \
		-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>/dev/null
	cat key.pem cert.pem >both.pem
	start_proxy both.pem
	run -69 push --url "https://$PROXY" in.txt
	assert_contains "$output" "--cacert"
	run -69 push --url "https://localhost:${PROXY##*:}" --cacert cert.pem in.txt
	assert_contains "$output" "cannot trust localhost"
	push --url "https://$PROXY" --cacert cert.pem in.txt
	assert_equal "$(pulled --url "https://$PROXY" --cacert cert.pem)" "$WHOLE_TIMELINE"
}
