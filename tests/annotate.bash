# Recordings of tests/programs/hot_lines.c.

# line_of WORD: the line whose comment is WORD.
line_of() {
	grep -n "// $1\$" "$PROGRAMS/hot_lines.c" | cut -d: -f1
}

# Build src/hot_lines.c as hot, and record it as hot.data. Where sampling is forbidden, the tests skip themselves.
record_hot_lines() {
	mkdir src
	cp "$PROGRAMS/hot_lines.c" src
	cc -O2 -g -pthread src/hot_lines.c -o hot
	perf_record -e cpu-clock:u -F 2000 --call-graph dwarf -o hot.data -- ./hot || true
}

# in_recordings: go to the folder of the file's recordings.
in_recordings() {
	need_sampling
	cd "$BATS_FILE_TMPDIR" || return
}
