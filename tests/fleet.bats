#!/usr/bin/env bats
# push and pull against one real ClickHouse server.
# shellcheck disable=SC2154,SC1003,SC2016,SC2030,SC2031 # `run` sets $stderr; hostile names; each test sets its own $DB
load helpers
load fleet

setup_file() {
	local http tcp
	read -r http tcp < <(free_ports 2)
	export SERVER=$BATS_FILE_TMPDIR/server URL=http://127.0.0.1:$http
	clickhouse_configure "$SERVER" "$http" "$tcp"
	clickhouse_start "$SERVER"
}

teardown_file() { clickhouse_kill "$SERVER"; }

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	DB=test$BATS_TEST_NUMBER
	push -q --init
}

@test "only cairn-fleet loads libcurl, and cairn finds it once installed" {
	local built
	built=$(dirname "$(command -v cairn)")
	assert_lacks "$(ldd "$built/cairn")" libcurl
	mkdir -p usr/bin usr/libexec/cairn
	cp "$built/cairn" usr/bin
	ln -s usr/bin/cairn link
	run -0 ./link push --help
	run -69 ./link push --url "$URL" --database "$DB" --init
	assert_contains "$output" "needs cairn-fleet"
	cp "$built/cairn-fleet" usr/libexec/cairn
	run -0 ./link push --url "$URL" --database "$DB" --init
}

@test "recordings come back with the same views, by function and by line" {
	need_sampling
	gcc -O2 -g -o app "$PROGRAMS/two_callers.c"
	cairn record -q -o one.cairn -- ./app
	cairn record -q -o two.cairn -- ./app
	push --label detail=function one.cairn two.cairn
	pull -o sum.cairn
	assert_same_views sum.cairn one.cairn two.cairn
	cairn diff sum.cairn sum.cairn

	push --label detail=address --detail address one.cairn two.cairn
	pull --label detail=address -o lines.cairn
	assert_equal "$(cairn report --group-by line lines.cairn 2>&1)" "$(cairn report --group-by line one.cairn two.cairn 2>&1)"
}

@test "every field of a frame, thread and sample is kept, and every counter and warning" {
	local seed
	for seed in 1 2 3; do
		fleet_profile make $seed >$seed.cairn
		push --detail address --window 7 --label seed=$seed $seed.cairn
		pull --label seed=$seed -o out.cairn
		assert_equal "$(stored_sums out.cairn)" "$(stored_sums $seed.cairn)"
		assert_equal "$(cairn info --json out.cairn | jq -c '[.quality.warnings, .events] | map(sort)')" \
			"$(cairn info --json $seed.cairn | jq -c '[.quality.warnings, .events] | map(sort)')"
	done
}

@test "real profiles of each format come back with the same report" {
	need_corpus
	local file files=0
	while read -r file; do
		push -q --label "file=$file" "$CAIRN_CORPUS/$file"
		pull --label "file=$file" -o out.cairn
		assert_equal "$(cairn report --limit 0 out.cairn 2>got)" "$(cairn report --limit 0 "$CAIRN_CORPUS/$file" 2>expected)"
		assert_equal "$(sort got)" "$(sort expected)"
		files=$((files + 1))
	done < <(awk -F'[/\t]' -v most="${FLEET_FILES:-2}" 'NR > 1 && $1 != "callgrind" && seen[$1]++ < most' \
		"$CAIRN_CORPUS/expected.tsv" | cut -f1 | uniq)
	[ $files -gt 0 ]
}

@test "fractions of different scales add up, and an overflow is refused" {
	echo 'main;a 1.25' >a.txt
	echo 'main;a 2' >b.txt
	push a.txt b.txt
	assert_equal "$(pulled)" 'main;a 3.25'
	echo 'main;big 9000000000000000000' >big.txt
	local host
	for host in a b c; do push --label size=big --host $host big.txt; done
	run -65 pull --label size=big -o out.cairn
	assert_contains "$output" "2^63"
}

@test "a file counts once: again, copied, compressed, piped, with other labels or windows, and at the same time" {
	timeline in.txt
	sql 'SYSTEM STOP MERGES'
	local pids=() pid
	for _ in 1 2 3 4; do
		push in.txt 3>&- &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do wait "$pid"; done
	cp in.txt copy.txt
	gzip -k in.txt
	run -0 push --window 5 in.txt copy.txt in.txt.gz - < <(cat in.txt)
	assert_contains "$output" "pushed 0 files; the server already had 4"
	run -0 push --label service=web in.txt copy.txt
	assert_contains "$output" "pushed 1 file; the server already had 1"
	assert_equal "$(pulled)" "$WHOLE_TIMELINE"
	assert_equal "$(pulled --label service=web)" "$WHOLE_TIMELINE"

	push --host other in.txt
	assert_equal "$(pulled)" 'main;minute0 60,main;minute1 120,main;minute2 120'
}

@test "labels and hosts choose what is summed" {
	push --host h1 -l service=web -l zone=a - <<<'one 1'
	push --host h2 -l zone=b -l service=web - <<<'two 2'
	push --host h3 -l service=db -l zone=a - <<<'three 3'
	assert_equal "$(pulled -l service=web)" 'one 1,two 2'
	assert_equal "$(pulled -l service=web -l zone=a)" 'one 1'
	assert_equal "$(pulled -l service=web -l zone=a -l service=db)" 'one 1,three 3'
	assert_equal "$(pulled --host h2 --host h3 --since 1h)" 'three 3,two 2'
	echo precious >out.cairn
	run -66 pull -l zone=web -o out.cairn
	assert_contains "$output" "has no profiles with zone=web"
	assert_equal "$(<out.cairn)" precious
}

@test "time ranges take whole windows, and neighbours share none" {
	timeline in.txt
	run -0 push in.txt
	assert_contains "$output" "in.txt does not say when it was recorded"
	assert_equal "$(pulled --until 2026-03-10T12:01:00Z)" 'main;minute0 30'
	assert_equal "$(pulled --since '2026-03-10 12:01' --until 2026-03-10T13:02:00+01:00)" 'main;minute1 60'
	assert_equal "$(pulled --since 2026-03-10T12:01:01Z)" 'main;minute2 60'
	assert_equal "$(pulled --since 2026-03-10 --until 2026-03-11)" "$WHOLE_TIMELINE"
	push --window 10 -l window=10 in.txt
	assert_equal "$(pulled -l window=10 --since 2026-03-10T12:00:50Z --until 2026-03-10T12:01:20Z)" \
		'main;minute0 10,main;minute1 20'

	fleet_profile make 1 >dated.cairn
	run -0 push dated.cairn -l dated=yes
	assert_lacks "$output" "does not say when"
	assert_equal "$(sql "SELECT DISTINCT time FROM sums WHERE has(label_keys, 'dated') ORDER BY time" | paste -sd,)" \
		'2026-03-10 12:00:30,2026-03-10 12:01:00,2026-03-10 12:02:00'
}

@test "times mean what they mean to date(1)" {
	export TZ=America/New_York
	local text meaning before
	while IFS='|' read -r text meaning; do
		before=$(date -d "${meaning:-$text}" +%s)
		run -66 pull --since "$text" -o out.cairn
		assert_between "$(date -d "${output##* }" +%s)" "$before" "$(date -d "${meaning:-$text}" +%s)"
	done <<'END'
2026-03-10
2026-07-10 14:05
2026-01-10T14:05:09
2026-03-10T14:05:09Z
2026-03-10t14:05:09.123456z
2026-03-10T14:05:09+05:30
2026-03-10 14:05:09 -0800
2026-03-10 14:05:09 UTC
@1773144030
now
today|00:00
yesterday|yesterday 00:00
90m|90 minutes ago
-1h30m|90 minutes ago
2 days ago|48 hours ago
1w|168 hours ago
END
	for text in '' 5 2026-02-30 26-03-10 '2026-03-10 25:00' '2026-03-10 14:05 CET' '3 months' 99999999999999999999d; do
		run -64 pull --since "$text" -o out.cairn
	done
	run -64 pull --since 1h --until 2h -o out.cairn
}

@test "labels, hosts, names and the database's name stay data" {
	local every_byte text
	every_byte=$(printf %b "$(printf '\\x%02x' $(seq 255))")
	DB='a`b'\''; DROP TABLE x -- &query=1\'
	push --init -l plain=yes - <<<'decoy 1'
	for text in "' OR 1 OR '" "\\" "\\' OR 1 --" $'a\nb\tc' '") UNION ALL SELECT 1 /*' '%27{x:String}' "$every_byte"; do
		push --host "$text" -l "${text//=/}=$text" - <<<"it's;a\\b\\';\`\" 2"
		assert_equal "$(pulled -l "${text//=/}=$text")" "it's;a\\b\\';\`\" 2"
		assert_equal "$(pulled --host "$text")" "it's;a\\b\\';\`\" 2"
		run -66 pull -l "plain=$text" -o out.cairn
	done
}

@test "a folder is emptied of what was stored, and a bad file holds nothing up" {
	mkdir spool
	cairn export -o spool/1.cairn - <<<'one 1'
	echo 'not a profile' >spool/2.cairn
	cairn export -o spool/3.cairn - <<<'three 3'
	cairn export -o spool/.cairn-1.part --format cairn - <<<'unfinished 9'
	push spool/3.cairn
	run -65 push --remove spool
	assert_contains "$output" "spool/2.cairn"
	assert_equal "$(find spool -type f | LC_ALL=C sort | paste -sd,)" 'spool/.cairn-1.part,spool/2.cairn'
	assert_equal "$(pulled)" 'one 1,three 3'
	rm spool/2.cairn
	run -0 push --remove spool
	run -66 push missing.cairn
}

@test "more files than one batch holds" {
	local i
	for i in $(seq 70); do echo "main;f$((i % 2)) $i" >"$i.txt"; done
	push ./*.txt
	assert_equal "$(pulled)" 'main;f0 1260,main;f1 1225'
	assert_equal "$(sql 'SELECT count() FROM stacks')" 2
}

@test "the example units record and push" {
	need_sampling
	local units=$PROJECT/examples/systemd record send
	gcc -O2 -g -o app "$PROGRAMS/two_callers.c"
	# Their own command lines, but for one program instead of the whole system.
	record=$(sed -n 's|/var/lib/cairn|spool|; s/ -a / /; s/--rotate 60/--rotate 0.1/; s/^ExecStart=//p' "$units/cairn-record.service")
	send=$(sed -n 's|/var/lib/cairn|spool|; s/^ExecStart=//p' "$units/cairn-push.service")
	$record -- sh -c './app; ./app; ./app'
	cp -r spool kept
	assert_between "$(find kept -name '*.cairn' | wc -l)" 2 1440
	start_proxy
	SERVICE=web URL=http://$PROXY/no-reply/SELECT run -69 sh -c "$send --database $DB"
	diff -r spool kept
	SERVICE=web sh -c "$send --database $DB"
	assert_equal "$(ls spool)" ""
	pull -l service=web -o out.cairn
	assert_same_views out.cairn kept/*.cairn
}

@test "systemd accepts the example units" {
	command -v systemd-analyze >/dev/null || skip "needs systemd-analyze"
	cp "$PROJECT"/examples/systemd/cairn-* .
	sed -i "s|^ExecStart=cairn|ExecStart=\"$(command -v cairn)\"|" ./*.service
	run -0 systemd-analyze verify ./cairn-*
	assert_lacks "$output" cairn-
}

@test "a version 1 database reads as it always did, and still knows its recording" {
	local statement recording=$FIXTURES/version-1.cairn
	DB=version1
	clickhouse_sql "$URL" "CREATE DATABASE $DB"
	while read -r statement; do sql "$statement"; done < <(grep -v '^--' "$FIXTURES/fleet-version-1.sql")
	run -0 push --label service=web "$recording"
	assert_contains "$output" "pushed 0 files; the server already had 1"
	pull --label service=web --host late --since 2023-11-14 --until 2023-11-15 -o out.cairn
	assert_equal "$(stored_sums out.cairn)" "$(stored_sums "$recording")"

	push --init --detail address --host other "$recording"
	assert_equal "$(sql 'SELECT count() FROM stacks')" 5
	pull -o out.cairn
	assert_equal "$(stored_sums out.cairn)" "$(stored_sums "$recording" "$recording")"
}

@test "missing tables and tables of another version are refused" {
	sql 'DROP TABLE schema_version'
	run -69 push - <<<'a 1'
	assert_contains "$output" "cairn push --init"
	sql 'CREATE VIEW schema_version AS SELECT 2 AS version'
	run -65 push - <<<'a 1'
	assert_contains "$output" "version 2"
	run -65 push --init
	run -65 pull -o out.cairn
	run -69 pull --database absent -o out.cairn
}

@test "credentials come from the environment or netrc, and are never printed" {
	timeline in.txt
	CLICKHOUSE_USER=writer CLICKHOUSE_PASSWORD=wrong-secret run -77 push --remove in.txt
	assert_lacks "$output" secret
	CLICKHOUSE_USER=reader CLICKHOUSE_PASSWORD=reader-secret run -77 push --remove in.txt
	echo 'machine 127.0.0.1 login writer password wrong-secret' >.netrc
	HOME=$PWD run -77 push --remove in.txt
	run -77 push --netrc-file .netrc --remove in.txt
	HOME=$PWD CLICKHOUSE_USER=writer CLICKHOUSE_PASSWORD=writer-secret push in.txt
	echo 'machine 127.0.0.1 login reader password reader-secret' >.netrc
	assert_equal "$(pulled --netrc-file .netrc)" "$WHOLE_TIMELINE"

	local url
	for url in "${URL/\/\//\/\/writer:writer-secret@}" "$URL/?user=writer&password=writer-secret"; do
		run -64 push --url "$url" in.txt
		assert_lacks "$output" secret
	done
}

@test "mistakes in the command line" {
	run -64 cairn push --init
	assert_contains "$output" "--url"
	run -64 cairn pull -o out.cairn
	run -64 push --url "file://$PWD/answer" --init
	run -64 push --url "${URL#http://}" --init
	run -64 push -l service --init
	run -64 push -l service= --init
	run -64 push -l a=1 -l a=2 --init
	run -64 push --window 0 --init
	run -64 push --timeout 0 --init
	run -66 push --cacert missing.pem --init
	run -64 pull out.cairn
}
