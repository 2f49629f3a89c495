# What the tests of converted profiles share.

# Record two events of a program, app, into perf.data in this file's folder.
record_app() {
	cd "$BATS_FILE_TMPDIR" || return
	[ ! -f perf.data ] || return 0
	gcc -O2 -g -Wl,--build-id -o app "$PROGRAMS/two_callers.c"
	perf_record -e cpu-clock:u,task-clock:u -F 1999 --sample-cpu --call-graph dwarf -o perf.data -- ./app
}

# Copy that recording here.
need_recording() {
	need_sampling
	(record_app)
	cp "$BATS_FILE_TMPDIR/perf.data" .
}

# export_without_binary OUTPUT: convert the recording where app cannot be found, and put a copy of app in debug/.
export_without_binary() {
	mkdir debug
	cp "$BATS_FILE_TMPDIR/app" debug
	mv "$BATS_FILE_TMPDIR/app" "$BATS_FILE_TMPDIR/app.moved"
	cairn export -o "$1" perf.data 2>/dev/null
}

teardown() {
	[ ! -f "$BATS_FILE_TMPDIR/app.moved" ] || mv "$BATS_FILE_TMPDIR/app.moved" "$BATS_FILE_TMPDIR/app"
}

folded() {
	cairn export --format folded "$@" 2>/dev/null
}

# rows OPTION... FILE: the name, self and total cost of each row of the report.
rows() {
	cairn report --json "$@" 2>/dev/null | jq -r '.rows[] | [.name, .self, .total] | @tsv' | sort
}

# check_shapes EXTENSION: stacks that were reshaped on the way out are those that the same options show.
check_shapes() {
	printf '%s\n' 'main;walk;walk;_Z4leafIiEvT_ 5' 'main;glue;walk;glue;walk 2.5' 'glue 1' 'main;outer;inner_[i] 4' >in.folded
	local options
	for options in --hide=glue --collapse-recursion '--hide=glue --collapse-recursion' --no-inline --short-names \
		--focus=leaf --ignore=leaf --split=process '--split=thread --hide=glue'; do
		# shellcheck disable=SC2086
		cairn export $options -o "out$1" in.folded
		# shellcheck disable=SC2086
		assert_equal "$(folded "out$1" | sort)" "$(folded $options in.folded | sort)"
	done
}
