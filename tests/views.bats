#!/usr/bin/env bats
# The text views, their JSON, filters and shapes.
# shellcheck disable=SC2154 # `run` sets $stderr
load helpers
load views

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	demo_profile >demo.txt
}

@test "report lists self and total cost, and a clean profile has no warning" {
	run -0 --separate-stderr cairn report --strict demo.txt
	assert_equal "$stderr" ""
	assert_equal "$output" "cpu-clock: 10.0 ms in 10 samples

 Self%     Self  Total%    Total  Image              Function
60.00%  6.00 ms  60.00%  6.00 ms  demo               hash
30.00%  3.00 ms  30.00%  3.00 ms  libc.so.7          memcpy
10.00%  1.00 ms  10.00%  1.00 ms  [kernel.kallsyms]  schedule
 0.00%        0  90.00%  9.00 ms  demo               main
 0.00%        0  70.00%  7.00 ms  demo               parse"
	assert_equal "$(cairn report --json demo.txt | jq -c '[.event, .total, (.rows[0] | .name, .image, .self, .total)]')" \
		'["cpu-clock",10000000,"hash","/bin/demo",6000000,6000000]'
}

@test "report sorts, limits and groups" {
	assert_equal "$(rows --sort total --limit 2 demo.txt)" "main 0 9,parse 0 7"
	assert_contains "$(cairn report --limit 1 demo.txt)" "1 of 5 functions; the rest hold 40.00%"
	assert_equal "$(rows --group-by image demo.txt)" "demo 6 9,libc.so.7 3 3,[kernel.kallsyms] 1 1"
	assert_equal "$(rows --group-by process demo.txt)" "demo (10) 9 9,sh (20) 1 1"
	assert_equal "$(rows --group-by thread demo.txt)" "demo (10/10) 6 6,worker (10/11) 3 3,sh (20/20) 1 1"
	assert_equal "$(rows --group-by cpu demo.txt)" "CPU 1 5 5,CPU 0 4 4,CPU 2 1 1"
	assert_equal "$(rows --limit 1 demo.txt - < <(demo_profile))" "hash 12 12"
}

@test "report by line finds the hot line of a real recording" {
	need_sampling
	cat >spin.c <<'END'
static inline void spin(void) { for (volatile long i = 0; i < 200000000; i++); }
int main(void)
{
	spin();
}
END
	cc -O2 -g spin.c -o spin
	perf_record -e cpu-clock:u -o spin.data -- ./spin
	cairn report --group-by line --json spin.data >lines.json
	assert_equal "$(jq -r '.rows[0] | "\(.name | sub(".*/"; "")) \(.function)"' lines.json)" "spin.c:1 spin"
	assert_between "$(jq '.total as $all | .rows[] | select(.function == "main" and .line == 4) | .total / $all' lines.json)" 0.8 1
	assert_equal "$(cairn report --no-inline --json spin.data | jq -r '.rows[0].name')" main
}

@test "calltree has the layout of pmc calltree" {
	assert_equal "$(cairn calltree demo.txt)" "100.000% All Samples
     90.000% [demo]main
          70.000% [demo]parse
               40.000% [demo]hash
               30.000% [libc.so.7]memcpy
          20.000% [demo]hash
     10.000% [kernel.kallsyms]schedule"
	assert_equal "$(cairn calltree --pct 40 --self demo.txt | tail -1)" "               40.000% (40.000% self) [demo]hash"
	assert_equal "$(cairn calltree --json --depth 2 demo.txt | jq -c '[.nodes[] | [.parent, .name, .self_samples, .total_samples]]')" \
		'[[null,"main",0,9],[0,"parse",0,7],[0,"hash",2,2],[null,"schedule",1,1]]'
}

@test "callgraph has the layout of pmcstat -G" {
	cairn callgraph demo.txt >got
	diff - got <<'END'
@ cpu-clock [10 samples]

60.00%  [6]        hash @ /bin/demo
 66.67%  [4]         parse
  100.0%  [4]          main
 33.33%  [2]         main

30.00%  [3]        memcpy @ /lib/libc.so.7
 100.0%  [3]         parse @ /bin/demo
  100.0%  [3]          main

10.00%  [1]        schedule @ [kernel.kallsyms]

END
	assert_equal "$(cairn callgraph --depth 2 --pct 30 demo.txt | grep -c %)" 4
	printf 'a 1234567890\nb 100000000\n' >wide.folded
	assert_equal "$(cairn callgraph wide.folded | grep %)" "92.51%  [1234567890] a
07.49%  [100000000] b"
}

@test "callgraph writes FreeBSD's own reports again line for line, apart from the order of ties" {
	need_corpus
	local report
	lines_of() { grep -E '^ *[0-9.]+%' | sed 's/ @ .*//' | sort; }
	for report in "$CAIRN_CORPUS"/pmcstat*/fbsd15-*.txt; do
		awk '/^@ / && sections++ { exit } 1' "$report" >section
		cairn callgraph --pct 0 section | lines_of >got
		[ -s got ]
		lines_of <section | diff - got
	done
}

@test "function shows callers and descendants, counting recursion once" {
	printf '%s\n' 'main;walk;walk;walk;leaf 5' 'main;other;walk 3' 'main 2' >walk.folded
	assert_equal "$(cairn function walk --json walk.folded |
		jq -c '[.function.self, .function.total], [.callers[] | [.name, .total]], [.descendants[] | [.depth, .name, .total]]')" \
		'[3,8]
[["main",5],["walk",5],["other",3]]
[[0,"walk",5],[1,"walk",5],[2,"leaf",5]]'
	run -0 cairn function parse demo.txt
	assert_contains "$output" "total   70.00% (7.00 ms)"
	assert_contains "$output" "30.00%  3.00 ms    memcpy @ libc.so.7"
	run -64 cairn function prase demo.txt
	assert_contains "$output" "did you mean 'parse'?"
}

@test "info counts events, processes, threads, CPUs and images" {
	assert_equal "$(cairn info --json demo.txt | jq -c '(.events[] | [.name, .unit, .samples, .weight]), .cpus, [.threads[].tid], .duration_ns, .quality')" \
		'["cpu-clock","nanoseconds",10,10000000]
[{"cpu":0,"samples":4},{"cpu":1,"samples":5},{"cpu":2,"samples":1}]
[10,11,20]
9000000000
{"lost_samples":0,"truncated_stacks":0,"unnamed_samples":0,"input_cut_short":false,"warnings":[]}'
	assert_contains "$(cairn info demo.txt)" "      3  30.00%  worker (10/11)"
}

@test "each filter keeps the samples that it names" {
	local filter wanted
	while read -r wanted filter; do
		# shellcheck disable=SC2086
		assert_equal "$filter: $(cairn report --json $filter demo.txt | jq .samples)" "$filter: $wanted"
	done <<'END'
9 -p 10
10 --pids 10 --pids 20
4 -t 11,20
1 -P sh
3 -T worker,absent
6 -c 1-2
1 -k
9 -u
3 --time 1,4
2 --time 8,
7 --focus ^parse$
4 --focus parse --ignore mem
2 -c 1 -T demo
END
}

@test "shapes change stacks but lose no sample" {
	assert_equal "$(folded demo.txt)" "main;hash 2,main;parse;hash 4,main;parse;memcpy 3,schedule 1"
	assert_equal "$(folded --hide 'parse|memcpy|sched' demo.txt)" "main 3,main;hash 6,[no frames] 1"
	assert_equal "$(folded --split process --focus 'memcpy|sched' demo.txt)" "demo (10);main;parse;memcpy 3,sh (20);schedule 1"
	printf '%s\n' 'a;a;b;a;a;ns::f<int>(int) 1' 'a;b;a;ns::f<char>(char) 2' >deep.folded
	assert_equal "$(folded --collapse-recursion --short-names deep.folded)" "a;b;a;ns::f 3"
}

@test "folded output joins functions of one name" {
	{ sample demo 1/1 0 1 cycles f:/lib/a.so main:/bin/demo && sample demo 1/1 0 2 cycles f:/lib/b.so main:/bin/demo; } >two.txt
	assert_equal "$(rows two.txt)" "f 1 1,f 1 1,main 0 2"
	assert_equal "$(cairn export --format folded two.txt)" "main;f 2000000"
}

@test "events are never added together, and the others are noted" {
	sample demo 10/10 0 110 'cpu/event=0x3c,umask=1/' main:/bin/demo >>demo.txt
	run -0 --separate-stderr cairn report --strict demo.txt
	assert_equal "$stderr" "note: the profile also has cpu/event=0x3c,umask=1/: choose with -e"
	assert_equal "$(cairn report --json -e 'cpu/event=0x3c,umask=1/,cpu-clock' demo.txt | jq .samples | paste -sd,)" 1,10
	assert_equal "$(cairn callgraph -e 'cpu-clock,cpu/event=0x3c,umask=1/' demo.txt | grep -B2 '^@ cpu/' | cut -c1-5)" "10.00

@ cpu"
	run -64 cairn report -e cycles demo.txt
	assert_equal "$output" "cairn: no event is named 'cycles': the profile has cpu-clock, cpu/event=0x3c,umask=1/"
	run -64 cairn export --format folded -e cpu-clock,cpu demo.txt
}

@test "a filter that matches nothing says what there is" {
	run -0 --separate-stderr cairn report --json -p 99 demo.txt
	assert_equal "$(jq -c '[.total, .rows]' <<<"$output")" "[0,[]]"
	assert_equal "$stderr" "warning: no sample passes --pids: the profile has demo (10), sh (20)"
	run -65 cairn calltree --strict --time 20,30 demo.txt
	assert_contains "$output" "samples from 0.000 to 9.000 seconds"
	assert_contains "$(cairn callgraph --label a=b demo.txt 2>&1)" "records no labels"
	assert_contains "$(cairn info -k -c 0 demo.txt 2>&1)" "all the filters at once"
}

@test "warnings are about the selected samples, and --strict makes them fail" {
	sample sh 20/20 2 110 cpu-clock '[unknown]:/lib/libfoo.so' >>demo.txt
	run -65 --separate-stderr cairn report --strict -P sh demo.txt
	assert_contains "$output" "[libfoo.so]"
	assert_contains "$stderr" "warning: 50% of samples are in libfoo.so, which has no symbols"
	run -0 cairn report --strict -P demo demo.txt
}

@test "fractions are exact, and shares of negative weights are of the absolute sum" {
	printf '%s\n' 'main;a 0.1' 'main;b 0.2' >fractions.folded
	assert_contains "$(cairn report --json fractions.folded)" '"name": "main", "image": null, "self": 0, "total": 0.3, "self_samples": null'
	printf '%s\n' 'main;up 30' 'main;down -30' 'other 40' >signed.folded
	assert_equal "$(cairn calltree signed.folded)" "40.000% All Samples
     0.000% main
          -30.000% down
          30.000% up
     40.000% other"
}

@test "no name breaks an output" {
	printf 'main;\033[2Jclear;bad\377byte;"quo\\te" 1\n' >odd.folded
	sample $'e\033vil' 1/1 0 1 cycles 'semi;colon:/bin/demo' '#hash:/bin/demo' >odd.txt
	local view
	for view in report calltree callgraph "function main" info; do
		# shellcheck disable=SC2086
		{ cairn $view --split thread -e samples,cycles odd.folded odd.txt >text 2>&1 && cairn $view --json odd.folded >json; }
		iconv -f UTF-8 -t UTF-8 text json >/dev/null
		assert_lacks "$(cat text json)" $'\033'
		jq -e . json >/dev/null
	done
	assert_equal "$(folded odd.folded)" 'main;\x1b[2Jclear;bad\xffbyte;"quo\te" 1'
	assert_equal "$(folded odd.txt)" '\x23hash;semi:colon 1'
	assert_equal "$(cairn report --json --sort total odd.folded | jq -r '.rows[1].name')" $'\033[2Jclear'
}

@test "a stack 100,000 deep works in every view" {
	awk 'BEGIN { for (i = 0; i < 100000; i++) printf "%sf%d", i ? ";" : "", i % 3; print " 7" }' >deep.folded
	assert_equal "$(rows deep.folded)" "f0 7 7,f1 0 7,f2 0 7"
	assert_equal "$(cairn calltree deep.folded | tail -1)" "<+100000> 100.000% f0"
	assert_equal "$(cairn callgraph deep.folded | grep -c %)" 100000
	assert_equal "$(cairn function f1 deep.folded | grep -c ' f2$')" 33333
	assert_equal "$(cairn calltree --json deep.folded | jq '.nodes[-1].depth')" 99999
	cairn export --format folded deep.folded | cmp - deep.folded
}

@test "trees of a profile without stacks say how to get them" {
	printf '%s\n' 'a 1' 'b 2' >flat.folded
	run -0 --separate-stderr cairn calltree --strict flat.folded
	assert_contains "$stderr" "note: the samples have no callers"
	assert_lacks "$(cairn report flat.folded 2>&1; cairn calltree demo.txt 2>&1)" note
}

@test "a filter does not turn a name into that of another function" {
	printf 'main;run 5\nmain;stop(int) 2\nw;ns::run 7\nw;ns::stop 3\n' >names.folded
	found() { cairn function --json "$1" --focus '^w$' names.folded | jq -c '.function | [.name, .total]'; }
	assert_equal "$(found run)" '["run",0]'
	assert_equal "$(found stop)" '["stop(int)",0]'
	assert_equal "$(found ns::run)" '["ns::run",7]'
}

@test "--focus and --ignore match [no frames]" {
	assert_equal "$(folded --focus 'no frames' --hide 'schedule|main' demo.txt)" "[no frames] 1"
	assert_equal "$(folded --ignore 'no frames|parse' --hide schedule demo.txt)" "main;hash 2"
}

@test "export refuses what does not suit the format" {
	local option
	for option in --samples --source --wide-cells --map=list; do
		run -64 cairn export "$option" -o out.svg demo.txt
		assert_contains "$output" "${option%=*} is for "
	done
	run -64 cairn export --format gprof -o - demo.txt
	assert_contains "$output" "name a directory"
	[ ! -e ./- ]
	assert_contains "$(cairn export --help | tr -s ' \n' ' ')" "implies it: folded, callgrind, gprof,"
}

@test "folded stacks keep a long name that escapes make longer" {
	{ printf 'main;' && head -c 300000 /dev/zero | tr '\0' '\1' && echo ' 7'; } >long.folded
	cairn export -o out.folded long.folded
	assert_equal "$(sed 's/\\x01//g' out.folded) $(wc -c <out.folded)" "main; 7 1200008"
}

@test "files add up when one event has several spellings, and one that is left out is named" {
	sed 's/cpu-clock:/cpu-clock:ppp:/' demo.txt >precise.txt
	cairn export -o demo.pb.gz demo.txt
	for files in "demo.txt precise.txt demo.pb.gz" "demo.pb.gz precise.txt demo.txt"; do
		# shellcheck disable=SC2086
		assert_equal "$(cairn report --strict --json $files | jq .total)" 30000000
	done
	sed 's/cpu-clock:/cpu-clock:u:/' demo.txt >user.txt
	run -0 --separate-stderr cairn report --json demo.txt user.txt
	assert_equal "$(jq .total <<<"$output")" 10000000
	assert_contains "$stderr" "user.txt has no cpu-clock in nanoseconds"

	sed 's/ 1000000 cpu-clock/ cpu-clock/' demo.txt >counts.txt
	assert_contains "$(cairn report counts.txt demo.txt 2>&1)" "-e cpu-clock/nanoseconds shows it"
	assert_equal "$(cairn report --json -e cpu-clock counts.txt demo.txt | jq .total)" 10
	assert_equal "$(cairn report --json -e cpu-clock/nanoseconds counts.txt demo.txt demo.txt | jq .total)" 20000000
}

@test "a function is found by any mix of scope, template arguments and parameters" {
	printf 'main;%s\n' 'ns::g(int) 1' 'ns::g(double) 2' 'int ns::f<int>(int) [clone .isra.0] 3' \
		'double ns::f<double>(double) 4' 'JS:*fib app.js:1:13 5' 'JS:*fibs app.js:9:1 6' >names.folded
	for pair in 'g(int)=1' 'g(double)=2' 'ns::f<int>=3' 'f<int>(int)=3' 'f<double>=4' fib=5; do
		assert_equal "$(cairn function --json "${pair%=*}" names.folded | jq .function.self)" "${pair#*=}"
	done
	run -64 cairn function 'g(long)' names.folded
	run -64 cairn function names.folded
	assert_contains "$output" "cairn function NAME names.folded"
}
