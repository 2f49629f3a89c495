#!/usr/bin/env bats
# The web page in headless Chromium, and the SVG flame graph. The browser's side is tests/page/scenarios.mjs.
load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	printf '%s\n' 'main;parse;hash 40' 'main;parse;lex 10' 'main;parse 10' 'main;walk;walk;hash 20' \
		'main;walk;walk;walk 10' 'main 10' >small.folded
	cairn export -o small.html small.folded
	local run
	for run in -1 0 1; do
		printf 'main;%s %s\n' grows $((2000 + run)) shrinks $((4000 + run)) goes $((1500 + run)) stays 500 >before$run.folded
		printf 'main;%s %s\n' grows $((6000 + run)) shrinks $((2000 + run)) stays 500 >after$run.folded
	done
	SMALL=$PWD/small RUNS="$(echo "$PWD"/before*.folded --vs "$PWD"/after*.folded)"
	export SMALL RUNS
}

browse() {
	node "$PROJECT/tests/page/scenarios.mjs" "$@"
}

# frame FILE NAME PATH: the XPath value at PATH below the first frame called NAME.
frame() {
	xmllint --xpath "string(//*[local-name()='g'][starts-with(., '$2')]/$3)" "$1"
}

@test "page: frames are as wide as their cost, and clicks zoom, top-down and inverted" {
	browse zoom "$SMALL.html"
}

@test "page: the table sorts, shows callers and callees, and search gives the matched share" {
	browse table "$SMALL.html" "$SMALL.folded"
}

@test "page: keys move, zoom, search and switch, and the URL keeps the state" {
	browse keys "$SMALL.html"
}

@test "page: a dragged range, a thread and an event give the numbers of report" {
	awk 'BEGIN {
		for (i = 0; i < 4000; i++) {
			printf "demo 100/%d [000] %.6f: %d %s:\n", 101 + i % 3, 50 + i * 0.00073, 1 + rand() * 9999, i % 5 ? "cycles" : "page-faults"
			for (depth = 1 + int(rand() * 9); depth; depth--)
				printf "\t%x f%d+0x1 (/bin/demo)\n", 4096 + (f = int(rand() ^ 3 * 150)), f
			printf "\t1 main+0x1 (/bin/demo)\n\n"
		}
	}' >script.txt
	cairn export -o page.html script.txt
	browse timeline page.html script.txt
	browse narrow page.html
}

@test "page: fractional and negative weights, deep stacks and the notes are those of report" {
	{
		printf 'main;a 0.25\nmain;b -1.5\nmain;[unknown] 900\n'
		printf 'main;%sleaf 7\n' "$(printf 'a;b;%.0s' {1..5000})"
	} >odd.folded
	cairn export -o page.html odd.folded
	browse totals page.html odd.folded
}

@test "page: a share that ends in an exact half is rounded as report rounds it" {
	printf '%s\n' 'a 28' 'b 3' 'c 1' >halves.folded
	cairn export -o page.html halves.folded
	assert_equal "$(cairn report halves.folded | awk '/ [abc]$/ { print $1 }' | xargs)" '87.50% 9.38% 3.12%'
	browse shares page.html 87.50% 9.38% 3.12%
}

@test "page: the timeline of wall time shows a wait as blocked" {
	need_sampling
	cairn record -q --wall -o wall.cairn -- sleep 0.6
	cairn export -o page.html wall.cairn
	browse wall page.html wall.cairn
}

@test "page: --source shows each line's cost beside its text" {
	need_sampling
	cc -O1 -g -pthread -o hot_lines "$PROGRAMS/hot_lines.c"
	cairn record -q -o lines.cairn -- ./hot_lines
	cairn export --source -o page.html lines.cairn
	browse source page.html lines.cairn
	run -64 cairn export --source -o flame.svg lines.cairn
	assert_contains "$output" "--source is for html"
}

@test "page: a diff is red where slower and blue where faster, with the numbers of diff" {
	read -ra runs <<<"$RUNS"
	cairn diff -o page.html "${runs[@]}"
	browse diff page.html "${runs[@]}"
	cairn diff --format html "${runs[@]}" | cmp - page.html
}

@test "svg: frames are as wide as their cost, and those under a pixel are left out with a note" {
	printf 'main;parse;hash 7500\nmain;walk 2499\nmain;rare 1\n' | cairn export -o flame.svg -
	assert_equal "$(frame flame.svg parse '*[1]')" $'parse\n7,500 samples, 75.00%'
	assert_between "$(frame flame.svg parse '*[2]/@width')" 874 876
	assert_between "$(frame flame.svg walk '*[2]/@x')" 891 893
	assert_lacks "$(<flame.svg)" rare
	assert_lacks "$(<flame.svg)" '<script'
	assert_contains "$(<flame.svg)" 'narrower than a pixel'
}

@test "svg: a diff keeps vanished paths and tells before, after and change" {
	read -ra runs <<<"$RUNS"
	cairn diff -o diff.svg "${runs[@]}"
	cairn diff --format svg "${runs[@]}" | cmp - diff.svg
	run -1 cairn diff --fail-above 5 -o failed.svg "${runs[@]}"
	cmp failed.svg diff.svg
	assert_equal "$(frame diff.svg grows '*[1]')" $'grows\nbefore 2,000, after 6,000, change +4,000 (+200.0%)'
	assert_between "$(frame diff.svg goes '*[2]/@width')" 173 176
	local red blue
	red=$(frame diff.svg grows '*[2]/@fill') blue=$(frame diff.svg shrinks '*[2]/@fill')
	((16#${red:1:2} > 16#${red:5:2} + 50 && 16#${blue:5:2} > 16#${blue:1:2} + 50))
}

@test "svg: a label that is too long loses its parameters, then its namespaces or packages" {
	printf '%s 1\n' 'storage::btree::Node<int>::split(int, char const*)' 'example.org/net/http.(*connection).serve' \
		'org.example.storage.btree.Node.split' 'org/example/storage/btree/Node.merge' 'libsomething_long.so.1+0x4970' \
		'parse_the_whole_header.isra.0' 'short(int)' 'other' | cairn export -o flame.svg -
	assert_equal "$(xmllint --xpath "//*[local-name()='g']/*[3]/text()" flame.svg | sort | paste -sd' ')" \
		'(*connection).serve Node.merge Node.split all btree::Node::split libsomething_long.s… other parse_the_whole_hea… short(int)'
}

@test "svg and page: an empty selection and a very deep stack still give valid files" {
	cairn export -o empty.svg --focus nothing "$SMALL.folded"
	cairn export -o empty.html --focus nothing "$SMALL.folded"
	printf '%sleaf 1\n' "$(printf 'a;%.0s' {1..5000})" | cairn export -o deep.svg -
	xmllint --noout empty.svg deep.svg
	assert_contains "$(<deep.svg)" 'deepest stacks are cut off'
	browse empty empty.html
}

@test "names stay text in the page, SVG, JSON, callgrind and folded output" {
	local markup='</script><img src=x onerror=alert(1)>]]>&amp;' name
	printf '%s\n' 'sample_type { type: 1 unit: 2 }' 'string_table: ["", "samples", "count"]' >names.txt
	local id=0
	for name in main "$markup" 'semi;colon' 'new\nfn=line' 'bad\377\303' 'odd\357\277\277\357\277\276'; do
		id=$((id + 1))
		echo "string_table: \"$name\" function { id: $id name: $((id + 2)) } location { id: $id line { function_id: $id } }"
		[ $id = 1 ] || echo "sample { location_id: [$id, 1] value: $((10 - id)) }"
	done >>names.txt
	cat "$PROJECT/src/formats/pprof/pprof.proto" - >whole.proto <<-'END'
		message Profile {
			repeated ValueType sample_type = 1; repeated Sample sample = 2; repeated Location location = 4;
			repeated Function function = 5; repeated bytes string_table = 6;
		}
	END
	protoc-c --encode=cairn_pprof.Profile whole.proto <names.txt >names.pb

	cairn export -o names.html names.pb
	browse names names.html main "$markup" 'semi;colon' 'new\x0afn=line' 'bad\xff\xc3' 'odd\xef\xbf\xbf\xef\xbf\xbe'

	cairn export -o names.svg names.pb
	assert_equal "$(frame names.svg '</script' '*[1]' | head -1)" "$markup"
	assert_equal "$(xmllint --xpath "count(//*[local-name()='g'])" names.svg)" 7

	assert_equal "$(cairn report --json names.pb | jq -r '.rows[:4][].name')" \
		"$(printf '%s\n' "$markup" 'semi;colon' new fn=line 'bad\xff\xc3')"

	cairn export -o names.folded names.pb
	assert_equal "$(awk -F';' '{ print NF }' names.folded | xargs)" '2 2 2 2 2'
	assert_equal "$(cairn report --json names.folded | jq -c '[.rows[].self]')" '[8,7,6,5,4,0]'

	cairn export --format callgrind -o names.callgrind names.pb
	run -0 --separate-stderr callgrind_annotate --threshold=100 --auto=no names.callgrind
	assert_contains "$output" "$markup"
	assert_equal "$(awk '/fn=line/ { print $1 }' <<<"$output")" 6
}
