#!/usr/bin/env bats
# shellcheck disable=SC2154
load helpers
load views

# three NAME EXTRA: three runs that vary by a few percent, in which hash under parse costs EXTRA more.
three() {
	local run
	for run in 1 2 3; do
		printf 'main;parse;hash %d\nmain;hash %d\nmain;parse %d\nmain;render %d\n' \
			$((1000 + 10 * run + $2)) $((500 - 7 * run)) $((3000 + 30 * run)) $((5500 - 20 * run)) >"$1$run.folded"
	done
}

row() { jq -c --arg name "$1" ".rows[] | select(.name == \$name) | $2"; }

@test "diff: code that did not change is unchanged when other code gets faster" {
	printf 'main;a 6000\nmain;b 4000\n' >old.folded
	printf 'main;a 3000\nmain;b 4000\n' >new.folded
	run -0 --separate-stderr cairn diff --json old.folded new.folded
	assert_equal "$(row a '[.before, .after, .verdict, .low < -3000, .high > -3000, .high < 0]' <<<"$output")" \
		'[6000,3000,"faster",true,true,true]'
	assert_equal "$(row b .verdict <<<"$output")" '"unchanged"'
	assert_contains "$stderr" "run-to-run noise is unknown"
	assert_equal "$(cairn diff --json --shares old.folded new.folded | row b .verdict)" '"slower"'
}

@test "diff: the interval is Student's, and the path is the one that carries the change" {
	three old 0
	three new 1000
	run -0 --separate-stderr cairn diff --json old?.folded --vs new?.folded
	assert_equal "$stderr" ""
	assert_equal "$(row hash '[.before, .after, .verdict, .path, (.path_share * 100 | round)]' <<<"$output")" \
		'[1506,2506,"slower",["main","parse","hash"],100]'
	# Sampling error is sqrt(2 * 2006 / 3) = 36.6, the function's level is 0.0105, and t is 4.55 at 4 degrees.
	assert_between "$(row hash '.high - 1000' <<<"$output")" 165 168
	assert_equal "$(jq '[.rows[] | select(.verdict != "unchanged")] | length' <<<"$output")" 1
	assert_contains "$(cairn diff old?.folded --vs new?.folded)" "100%  main > parse > hash"
}

@test "diff: --fail-above exits 1 only for a significant change over the limit" {
	three old 0
	three new 1000
	run -1 cairn diff old?.folded --vs new?.folded --fail-above 5
	assert_contains "$output" "hash is slower by 10.0%"
	run -0 cairn diff old?.folded --vs new?.folded --fail-above 11
	run -0 cairn diff new?.folded --vs old?.folded --fail-above 0
	run -0 cairn diff old?.folded --vs old?.folded --fail-above 0
	run -64 cairn diff old1.folded old2.folded --vs new?.folded --fail-above 5
	assert_contains "$output" "three profiles a side"
	run -1 cairn diff old1.folded new1.folded --shares --fail-above 5
}

@test "diff: the whole can fail where no one function does" {
	for run in 1 2 3; do
		seq 100 | sed "s/.*/main;f& $((1000 + run))/" >old$run.folded
		seq 100 | sed "s/.*/main;f& $((1100 + run))/" >new$run.folded
	done
	run -1 cairn diff old?.folded --vs new?.folded --fail-above 5
	assert_contains "$output" "the whole is slower by 10.0%"
}

@test "diff: new and vanished functions, and copies that a compiler numbered" {
	printf 'main;scan.constprop.0 900\nmain;bubble 700\nmain;a.part.b 50\n' >old.folded
	printf 'main;scan.isra.3 850\nmain;scan.cold 50\nmain;wrapper;quick 300\nmain;a.part.b 50\n' >new.folded
	run -0 --separate-stderr cairn diff --json old.folded new.folded
	assert_equal "$(jq -c '[.rows[] | [.name, .new, .vanished, .verdict]] | sort' <<<"$output")" \
		'[["a.part.b",false,false,"unchanged"],["bubble",false,true,"faster"],["main",false,false,"unchanged"],["quick",true,false,"slower"],["scan",false,false,"unchanged"],["wrapper",true,false,"unchanged"]]'
	run -0 cairn diff old.folded new.folded
	assert_contains "$output" "New: quick (300), wrapper (300)"
	assert_contains "$output" "Vanished: bubble (700)"
}

@test "diff: names stay text in Markdown and on a terminal" {
	# shellcheck disable=SC2016
	printf 'main;a|`b`<img>\033[2J 100\n' >old.folded
	printf 'main;c 900\n' >new.folded
	cairn diff old.folded new.folded -o change.md
	# shellcheck disable=SC2016
	assert_contains "$(cat change.md)" '| **faster** | `` a\|`b`<img>\x1b[2J `` | -100 |'
	assert_lacks "$(cairn diff old.folded new.folded)" $'\033'
}

@test "diff: mistakes are named" {
	echo 'a 1' >one.folded
	run -64 cairn diff one.folded
	run -64 cairn diff one.folded one.folded one.folded
	run -64 cairn diff one.folded one.folded --vs
	run -64 cairn diff one.folded one.folded -o one.folded
	run -66 cairn diff one.folded missing.folded
	run -65 cairn diff one.folded one.folded --focus nothing
	assert_contains "$output" "one.folded: no sample passes the filters"
}

@test "diff: one profile equals itself in other formats, and different events are refused" {
	need_sampling
	gcc -O2 -g -o app "$PROGRAMS/three_jobs.c"
	cairn record -q -e cpu-clock -o run.cairn -- ./app 4 4 4
	cairn export -o run.pb.gz run.cairn
	cairn export -o run.folded run.cairn
	for other in run.pb.gz run.folded; do
		run -0 --separate-stderr cairn diff --json run.cairn $other
		assert_equal "$(row hash '.before == .after and .before > 0' <<<"$output")" true
	done
	cairn record -q -e page-faults -n 1 -o faults.cairn -- ./app 0 0 0
	run -64 cairn diff run.cairn faults.cairn
	assert_contains "$output" "measure different things"
}

@test "diff: doubling one function's work flags it, across a rebuild under another name" {
	need_sampling
	# The program waits for CPU time rather than counting, so a busy machine changes nothing.
	gcc -O2 -g -DTIMED -o old "$PROGRAMS/three_jobs.c"
	gcc -O1 -g -DTIMED -no-pie -o new "$PROGRAMS/three_jobs.c"
	for run in 1 2 3 4 5; do
		cairn record -q -e cpu-clock -o old$run.cairn -- ./old 20 16 8
		cairn record -q -e cpu-clock -o new$run.cairn -- ./new 20 32 8
	done
	run -0 --separate-stderr cairn diff --json old?.cairn --vs new?.cairn
	# The kernel's part is left out: a busy machine really does change it.
	assert_equal "$(jq -c '[.rows[] | select(.verdict != "unchanged" and .image != "[kernel.kallsyms]") |
		[.name, .verdict, .path[-2]]]' <<<"$output")" '[["hash","slower","main"]]'
}

@test "diff: with negative weights, percentages are of the sum of absolute values" {
	printf 'm;a 60000\nm;b -40000\n' >old.folded
	printf 'm;a 70000\nm;b -30000\n' >new.folded
	assert_equal "$(cairn diff --json old.folded new.folded | row a .percent_of_baseline)" 10
	run -0 cairn diff --shares --fail-above 11 old.folded new.folded
	assert_contains "$(tr -s ' ' <<<"$output")" "60.00% 70.00% a"
	run -1 cairn diff --shares --fail-above 9 old.folded new.folded
}

@test "diff: --split matches processes and threads by name" {
	demo_profile >old.txt
	sed 's| 10/1| 30/3|; s| 20/20| 40/40|' old.txt >new.txt
	run -0 --separate-stderr cairn diff --json --split thread old.txt new.txt
	assert_equal "$(row '[thread worker]' '[.total_before, .total_after]' <<<"$output")" '[3000000,3000000]'
	run -0 --separate-stderr cairn diff --json --split process old.txt new.txt
	assert_equal "$(row '[process sh]' '[.total_before, .total_after]' <<<"$output")" '[1000000,1000000]'
	assert_equal "$(jq '[.rows[] | select(.new or .vanished)] | length' <<<"$output")" 0
}

@test "diff and report say whose wait it is, also in an export" {
	need_sampling
	cc -O1 -fomit-frame-pointer -o two_waits "$BATS_TEST_DIRNAME/programs/two_waits.c"
	cairn record -q --wall -o old.cairn -- ./two_waits 100 500
	cairn record -q --wall -o new.cairn -- ./two_waits 500 100
	cairn export -o new.pb.gz new.cairn
	for new in new.cairn new.pb.gz; do
		run -0 --separate-stderr cairn diff --json old.cairn $new
		assert_equal "$(row '[blocked] in db' '[.verdict, .path[-3:]]' <<<"$output")" \
			'["slower",["main","db","[blocked] in db"]]'
		assert_equal "$(row '[blocked] in net' .verdict <<<"$output")" '"faster"'
		# 600 samples of a millisecond have an error of 24.5 ms, and z is from 2.4 to 3.
		assert_between "$(row '[blocked] in db' '(.high - .low) / 2e6' <<<"$output")" 50 90
		assert_contains "$stderr" "cover only sampling error"
	done
	assert_contains "$(cairn report --limit 1 old.cairn | grep -A1 'Waiting function' | tr -s ' ')" "[blocked] net"
}

@test "diff: a path has at most all of a change" {
	printf 'main;a;hash 1000\nmain;b;hash 9000\n' >old.folded
	printf 'main;a;hash 11000\nmain;b;hash 1000\n' >new.folded
	assert_equal "$(cairn diff --json old.folded new.folded | row hash '[.path, .path_share]')" '[["main","a","hash"],1]'
}

@test "diff: counts that are all even do not double a guessed period" {
	printf 'demo 1/1 [000] 1.0: 1000000 cpu-clock:\n\t401000 %s (/bin/demo)\n\n' a a b b c c c c >run.txt
	cairn export -o run.folded run.txt
	assert_equal "$(cairn diff --json run.txt run.folded | row c '[.before, .after]')" '[4,4]'
}
