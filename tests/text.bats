#!/usr/bin/env bats
# The text formats, against perf's own numbers and other tools' results. tests/unit/text_test.c has the syntax.
load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cc -O1 -g -fno-omit-frame-pointer -pthread -o threads "$PROGRAMS/text_threads.c"
	printf 'main;parse;hash 4\nmain;hash 2\nmain 1\n' >small.folded
}

# record NAME OPTION...: make NAME.data, once for all tests.
record() {
	need_sampling
	local data=$BATS_FILE_TMPDIR/$1.data
	shift
	[ -f "$data" ] || perf_record -e cpu-clock -F 999 --sample-cpu -o "$data" "$@" -- "$BATS_FILE_TMPDIR/threads"
	ln -s "$data" .
}

folded() {
	cairn export --format folded "$@" 2>/dev/null | LC_ALL=C sort
}

# Add up equal stacks.
summed() {
	awk '{ n = $NF; sub(/ [0-9]+$/, ""); sum[$0] += n } END { for (s in sum) printf "%s %.0f\n", s, sum[s] }' | LC_ALL=C sort
}

# Reduce each frame of folded stacks to what other tools' tidying leaves alone.
tidied() {
	perl -ne 'chomp; s/ (\d+)$//; my $count = $1;
		print join(";", map {
			s/_\[[kji]\]$//; s/^[^`]*`//; s/^\[.*\]$/unknown/; s/\(anonymous namespace\)//g; s/ ?\(.*//;
			s/\$LT\$/</g; s/^_</</; s/(?<=.)<.*//;
			s/::h[0-9a-f]{16}$//; s/\$(LT|GT|RF|BP|LP|RP|C|SP|u[0-9a-f]{2})\$//g; s/^L//; s/\\x3b//g; s/[^A-Za-z0-9]//g; $_
		} split /;/), " $count\n"' | summed
}

@test "totals of real files match other tools'" {
	for folder in folded perf-script dtrace bpftrace pmcstat; do
		check_corpus $folder
	done
}

@test "real files are recognised, and only their elisions are remarked on" {
	need_corpus
	for file in "$CAIRN_CORPUS"/{folded/*,{perf-script,dtrace,bpftrace,pmcstat}/*.txt,*/*.expected.folded}; do
		format=$(basename "$(dirname "$file")")
		[[ $file != *.folded ]] || format=folded
		cairn info --json "$file" >info.json 2>/dev/null
		assert_equal "$(jq -r .format info.json)" "$format"
		assert_equal "$(jq -r '.quality.warnings[] | select(test("left out") and (contains("[...]") | not))' info.json)" ""
		assert_equal "$(jq .quality.input_cut_short info.json)" false
	done
	for file in "$CAIRN_CORPUS"/{callgrind/*,README.md,expected.tsv}; do
		run -65 cairn info "$file"
	done
}

@test "DTrace stacks match inferno's" {
	need_corpus
	for file in "$CAIRN_CORPUS"/dtrace/*.txt; do
		diff <(folded "$file" | tidied) <(tidied <"${file%.txt}.expected.folded")
	done
}

@test "perf script stacks match FlameGraph's and inferno's" {
	need_corpus
	cd "$CAIRN_CORPUS/perf-script"
	ours() { folded "$@" | sed 's/^\[truncated\];//' | tidied; }
	theirs() { cut -d';' -f2- "$1.expected.folded" | tidied; }
	for name in funcab-pid-01 java-stacks-02 js-stacks-01 rust-Yamakaky-dcpu java-inline; do
		diff <(ours $name.txt) <(theirs $name)
	done
	diff <(ours -e instructions cycles-instructions-01.txt) <(theirs cycles-instructions-01)
	# FlameGraph drops a last sample that no blank line follows.
	diff <(tac iperf-stacks-pidtid-01.txt | sed '1,/cpu-clock:/d' | tac | ours -) <(theirs iperf-stacks-pidtid-01)
}

@test "pmcstat reports give each function its own count" {
	need_corpus
	for file in "$CAIRN_CORPUS"/pmcstat/*.txt; do
		diff <(cairn report --json "$file" 2>/dev/null | jq -r '.rows[] | select(.self > 0) | "\(.name) \(.self)"' | summed) \
			<(awk '/^[0-9]/ { print $3, substr($2, 2) + 0 }' "$file" | summed)
	done
}

@test "every choice of perf script's fields gives perf's count for each function" {
	record chains -g --switch-events
	record flat
	for data in chains.data flat.data; do
		perf script -i $data -G -F ip,sym | awk '{ print ($2 ~ /^\[/ ? "unknown" : $2), 1 }' | summed >expected
		for options in '' --header --ns '-F +pid,+misc' '-F -period' '-F -time' '-F -event' '-F -comm,-cpu' \
			'-F ip,sym' '-F comm,ip,sym,dso' '-F tid,ip,sym' '-F comm,period,ip,sym' '-F event,ip,sym,symoff' '-F +insn,+insnlen' \
			'--show-task-events --show-mmap-events --show-switch-events --show-lost-events'; do
			echo "perf script -i $data $options"
			# shellcheck disable=SC2086
			perf script -i $data $options >script.txt
			folded --samples script.txt | sed 's/.*;//; s/^\[.*\]/unknown/' | summed | diff - expected
			assert_lacks "$(cairn info script.txt 2>&1)" "left out"
		done
	done
}

@test "perf script's periods, threads, CPUs and header arrive" {
	record chains -g --switch-events
	perf script -i chains.data --header -F +pid >script.txt
	cairn info --json script.txt >info.json
	assert_equal "$(jq -r '.events[] | "\(.name) \(.unit) \(.samples) \(.weight)"' info.json)" \
		"$(perf script -i chains.data -G -F event,period |
			awk '{ sum += $1; sub(/:$/, "", $2); name = $2 } END { printf "%s nanoseconds %d %.0f", name, NR, sum }')"
	diff <(jq -r '.cpus[] | "\(.cpu) \(.samples)"' info.json | summed) \
		<(perf script -i chains.data -G -F cpu | tr -d '[]' | awk '{ print $1 + 0, 1 }' | summed)
	assert_equal "$(folded --samples -T 'my worker 2' script.txt | awk '{ sum += $NF } END { print sum }')" \
		"$(perf script -i chains.data -G -F comm | grep -c 'my worker 2')"
	assert_contains "$(cairn info script.txt)" "$(uname -r)"
}

@test "perf script's inlined calls and source lines arrive" {
	record dwarf --call-graph dwarf,2048 -F 200
	perf script -i dwarf.data --max-stack 3 -F +srcline >script.txt
	assert_contains "$(folded script.txt)" "worker;work;spin "
	assert_lacks "$(folded --no-inline script.txt)" ";spin"
	assert_contains "$(cairn report --group-by line script.txt)" "text_threads.c:10"
	assert_lacks "$(cairn info script.txt 2>&1)" "left out"
}

@test "compressed files and standard input read the same" {
	small=$BATS_FILE_TMPDIR/small.folded
	for pack in cat gzip zstd; do
		$pack <"$small" >packed
		assert_equal "$(folded packed)" "$(LC_ALL=C sort "$small")"
		assert_equal "$($pack <"$small" | folded -)" "$(LC_ALL=C sort "$small")"
	done
}

@test "zstd data may start with a skippable frame, as from pzstd" {
	for first in P _; do
		{ printf '%s*M\x18\x04\0\0\0size' $first && zstd <<<"main;f 3"; } >packed
		assert_equal "$(folded packed)" "main;f 3"
	done
}

@test "a compressed file that is cut keeps its whole lines and says so" {
	seq 20000 | sed 's/.*/main;f& 1000/' | gzip | head -c 30000 >cut.gz
	whole=$({ gzip -dc cut.gz 2>/dev/null || true; } | wc -l)
	assert_equal "$(cairn info --json cut.gz | jq -c '[.events[0].samples, .quality.input_cut_short]')" "[${whole}000,true]"
}

@test "bad lines are reported by number, and fail --strict" {
	printf 'a;b 1\nno count here\na;c 2\n' >bad.folded
	run -0 --separate-stderr cairn export --format folded bad.folded
	assert_equal "$output" $'a;b 1\na;c 2'
	# shellcheck disable=SC2154
	assert_contains "$stderr" 'line 2 (byte 6)'
	run -65 cairn report --strict bad.folded

	for _ in $(seq 30); do cat bad.folded; done >many.folded
	assert_contains "$(cairn report many.folded 2>&1)" "26 more lines, up to line 89"
}

@test "UTF-16 is refused by name" {
	iconv -t UTF-16 "$BATS_FILE_TMPDIR/small.folded" >wide.folded
	run -65 cairn report wide.folded
	assert_contains "$output" "iconv -f UTF-16"
}

@test "a stack 100,000 deep and a million siblings" {
	{ seq -f 'f%.0f' 100000 | paste -sd';' | tr -d '\n' && echo ' 3'; } >deep.folded
	cairn export --format folded deep.folded | cmp - deep.folded
	seq -f 'main;f%.0f 2' 1000000 >wide.folded
	assert_equal "$(cairn report --json --sort total --limit 1 wide.folded | jq -c '.rows[0] | [.name, .total]')" '["main",2000000]'
}

@test "a mangled name keeps its suffix" {
	assert_equal "$(echo '_ZN2ns1gEi@plt 1' | cairn report --json - | jq -r '.rows[0].name')" 'ns::g(int)@plt'
}
