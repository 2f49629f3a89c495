#!/usr/bin/env bats
# libcairn as it is installed: the examples are built against that copy alone.
# shellcheck disable=SC2046,SC2154 # pkg-config prints words; `run` sets $stderr
load helpers
load installed
load views

flags() {
	PKG_CONFIG_PATH=$LIB/pkgconfig pkg-config --define-variable=prefix="$PREFIX" "$@" cairn
}

setup_file() {
	! would_skip need_plain_build || return 0
	cd "$BATS_FILE_TMPDIR" || return
	install_copy "$BUILD" "$PWD/root"
	LIB=$(dirname "$(find root -name libcairn.a -exec realpath {} \;)")
	export LIB LD_LIBRARY_PATH=$LIB EXAMPLES=$PREFIX/share/doc/cairn/examples/library
	local source strict=(-Wall -Wextra -Wpedantic -Werror)
	for source in "$EXAMPLES"/*.c; do
		cc -std=c99 "${strict[@]}" -o "$(basename "$source" .c)" "$source" $(flags --cflags --libs)
	done
	c++ -std=c++11 "${strict[@]}" -o names "$EXAMPLES/names.cc" $(flags --cflags --libs)
	demo_profile >demo.txt
}

setup() {
	need_plain_build
	cd "$BATS_FILE_TMPDIR" || return
}

@test "both libraries export what was promised, which is what the header declares, and nothing else" {
	local promised=$FIXTURES/libcairn.symbols
	assert_equal "$(nm -D --defined-only "$LIB/libcairn.so" | awk '$2 != "A" { print $3 }' | sort)" "$(sort "$promised")"
	assert_equal "$(nm -g --defined-only "$LIB/libcairn.a" | awk 'NF == 3 { print $3 }' | sort)" \
		"$(cut -d@ -f1 "$promised" | sort)"
	assert_equal "$(cpp -P "$PREFIX/include/cairn.h" | grep -v typedef | grep -oP 'cairn_\w+(?=\()' | sort)" \
		"$(cut -d@ -f1 "$promised" | sort)"
	assert_contains "$(readelf -d hottest)" "[libcairn.so.0]"
	assert_equal "cairn $(flags --modversion)" "$(cairn --version)"
}

@test "loading a profile gives its functions" {
	run -0 ./hottest demo.txt
	assert_equal "$output" "cpu-clock: 10000000 nanoseconds
6000000 6000000 hash
3000000 3000000 memcpy
1000000 1000000 schedule
0 9000000 main
0 7000000 parse"
	run -66 ./hottest absent
	assert_contains "$output" absent
	cairn export -o whole.cairn demo.txt
	head -c -3 whole.cairn >cut.cairn
	run -0 --separate-stderr ./hottest cut.cairn
	assert_contains "$stderr" "warning: "
	assert_equal "$stderr" "$(cairn report cut.cairn 2>&1 >/dev/null | grep ^warning:)"
}

@test "walking all stacks, and the nodes of one function" {
	printf 'main;f;g 1\nmain;f;g;f 2\nmain;f 4\nmain;h;g 8\n' >walk.folded
	assert_equal "$(./stacks walk.folded | sort)" "1 3 g < f < main
2 2 f < g < f < main
4 7 f < main
8 8 g < h < main"
	assert_equal "$(./stacks walk.folded f | sort)" "2 2 f < g < f < main
4 7 f < main"
}

@test "a function's cost, callers and descendants count recursion once" {
	printf 'main;f;g 1\nmain;f;g;f 2\nmain;f 4\nother;f;h 16\n' >function.folded
	assert_equal "$(./function function.folded f)" "self 6, total 23
callers:
  16 other
  7 main
  2 g
descendants:
  23 f
    16 h
    3 g
      2 f"
	run -64 ./function function.folded mian
	assert_contains "$output" "did you mean 'main'"
}

@test "a profile is built from names" {
	assert_equal "$(./names)" "main;parse;grow 12288
main;strdup 24"
}

@test "a profile is built from keys, and keeps their names in every whole format" {
	local file
	for file in keys.folded keys.cairn keys.pb.gz; do
		./keys $file
		assert_equal "$(cairn export --format folded $file | paste -sd,)" \
			"start 1,start;read 10,start;read;copy 100,start;write 20,start;write;copy 200"
	done
}

@test "filters and shapes do what the program's do" {
	local option
	for option in --focus=parse --ignore=hash --hide=parse --pids=20 --lwps=11 --processes=sh --threads=worker \
		--cpus=1 --time=2,5 --kernel --user --split=thread --samples; do
		./convert demo.txt ours.folded $option
		assert_equal "$(cat ours.folded)" "$(cairn export --format folded $option demo.txt)"
		[ "$(cat ours.folded)" != "$(cairn export --format folded demo.txt)" ]
	done
	run -64 ./convert demo.txt ours.folded --fcous=x
	assert_contains "$output" "did you mean --focus?"
}

@test "every format of the program can be written" {
	local format formats
	formats=$(cairn export --format '?' 2>&1 | sed 's/.*there are //; s/,//g')
	sed 's/cairn_view_export(view, NULL,/cairn_view_export(view, getenv("FORMAT"),/' "$EXAMPLES/convert.c" |
		cc -I"$EXAMPLES" -o by_name -x c - $(flags --cflags --libs)
	for format in $formats; do
		cairn export --format "$format" -o "theirs.$format" demo.txt 2>their.remarks
		FORMAT=$format ./by_name demo.txt "ours.$format" 2>our.remarks
		assert_equal "$(cat our.remarks)" "$(grep ^warning: their.remarks)"
		[ ! -e "theirs.$format" ] || diff -r "ours.$format" "theirs.$format"
	done
	[ -s ours.svg ]
}

@test "the static library links with the flags of pkg-config, beside a program's own use of an internal name" {
	echo 'int cairn_load;' >clash.c
	cc -o static "$EXAMPLES/hottest.c" clash.c $(flags --cflags --libs --static | sed 's/-lcairn/-l:libcairn.a/')
	assert_lacks "$(readelf -d static)" libcairn
	assert_equal "$(./static demo.txt)" "$(./hottest demo.txt)"
}
