# Recordings of a program whose true stacks are known. Each check runs on every recording that should pass it.
load helpers

START='^_start;([^;]+;)*main'

# record NAME FLAGS RECORDER...: build the program with FLAGS, and make NAME and its stacks, NAME.folded.
record() {
	local name=$1 flags=$2
	shift 2
	gcc -O2 -g "$flags" -fno-builtin -o "$name.program" "$PROGRAMS/stacks.c"
	g++ -O2 -g "$flags" -shared -fPIC -o "$name.so" "$PROGRAMS/stacks_plugin.cc"
	"$@" -e cpu-clock:u -F 997 -o "$name" -- "./$name.program" "./$name.so" >>perf-maps
	cairn export --format folded --samples "$name" >"$name.folded"
}

setup_file() {
	! would_skip need_sampling || return 0
	cd "$BATS_FILE_TMPDIR" || return
	record dwarf -fomit-frame-pointer perf_record --call-graph dwarf,16384
	record chain -fno-omit-frame-pointer perf_record -g
	record own -fomit-frame-pointer cairn record -q
	record own-pointers -fno-omit-frame-pointer cairn record -q
	export UNWOUND="dwarf own own-pointers"
}

teardown_file() {
	[ ! -f "$BATS_FILE_TMPDIR/perf-maps" ] || xargs rm -f <"$BATS_FILE_TMPDIR/perf-maps"
}

setup() {
	need_sampling
	cd "$BATS_FILE_TMPDIR" || return
}

# check_in NAME PICK EXPECTED: some stacks match the pattern PICK, and all of those match EXPECTED.
# The kernel copies no stack while its page is absent, so a lone sample that is marked truncated is let pass.
check_in() {
	local stacks others
	stacks=$(sed '/^\[truncated\];.* 1$/d; s/ [0-9]*$//' "$1.folded" | grep -E "$2") ||
		fail "$1 has no stack like $2" || return
	others=$(grep -vE "$3" <<<"$stacks") || return 0
	fail "$(printf '%s: expected %s, got:\n%s' "$1" "$3" "$others")"
}

check() {
	for name in $UNWOUND; do
		check_in "$name" "$@" || return
	done
}

@test "inlined calls are frames" {
	check 'with_inlines;.*burn$' "$START;with_inlines;outer_inline;inner_inline;spin;burn$"
}

@test "recursion keeps every level" {
	check 'recurse;.*burn$' "$START(;recurse){5};spin;burn$"
}

@test "a thread's stack reaches its entry" {
	check 'in_thread;.*burn$' '^_*clone3?;start_thread;in_thread;spin;burn$'
}

@test "a child, before and after exec" {
	check 'in_child;.*burn$' "$START;in_child;spin;burn$"
	check 'after_exec;.*burn$' "$START;after_exec;spin;burn$"
}

@test "a signal handler hangs under the interrupted code" {
	check ';handler;.*burn$' "$START;with_signals;.*raise;.*(restore_rt|sigreturn);handler;spin;burn$"
}

@test "a handler on its own stack shows the interrupted function, and no more than is known" {
	check 'alternate_handler;.*burn$' \
		"(^\[truncated\]|$START;with_signals);.*kill.*;[^;]*(restore_rt|sigreturn);alternate_handler;spin;burn$"
}

@test "the vDSO" {
	check 'with_vdso;.*(vdso|__kernel)' "$START;with_vdso;"
	check 'vdso|__kernel' "$START;|^_*clone3?;|large_frame;|alternate_handler;"
}

@test "the PLT" {
	check 'labs' "$START;with_plt;labs(@plt)?$"
}

@test "C++ in a library from dlopen" {
	check 'plugin.*burn$' "$START;with_plugin;plugin_entry;plugin::Runner<void \(\*\)\(\)>::run[^;]*;spin;burn$"
}

@test "generated code is crossed by its frame pointer" {
	check 'generated.*burn$' "$START;with_generated_code;generated;spin;burn$"
}

@test "a call at the very end of a function belongs to that function" {
	check 'never_returns;.*burn$' "$START;ends_in_call;never_returns;spin;burn$"
}

@test "a stack deeper than the copy is marked truncated" {
	check_in dwarf 'large_frame;.*burn$' '^\[truncated\];large_frame;spin;burn$'
}

@test "frame pointers go on past the copy" {
	check_in own-pointers 'large_frame;.*burn$' ';main;large_frame;spin;burn$'
	check_in own 'large_frame;.*burn$' '^\[truncated\];large_frame;spin;burn$'
}

@test "the kernel's frame-pointer chains" {
	# gcc gives a leaf that needs no stack no frame, so the kernel may miss its caller.
	check_in chain 'recurse;.*burn$' ';main(;recurse){5}(;spin)?;burn$'
	check_in chain 'with_inlines;.*burn$' ';main;with_inlines;outer_inline;inner_inline(;spin)?;burn$'
	check_in chain 'generated.*burn$' ';main;with_generated_code;generated(;spin)?;burn$'
	check_in chain 'never_returns;.*burn$' ';main;ends_in_call;never_returns(;spin)?;burn$'
}

@test "lines are those of the sampled instruction and of each call" {
	line() { echo "stacks.c:$(grep -n "// line: $1\$" "$PROGRAMS/stacks.c" | cut -d: -f1)"; }
	for name in $UNWOUND chain; do
		places=$(cairn report --group-by line --json "$name" | jq -r '.rows[].name | sub(".*/"; "")')
		assert_equal "$(head -1 <<<"$places")" "$(line burn)"
		grep -qx "$(line inner_inline)" <<<"$places"
		grep -qx "$(line ends_in_call)" <<<"$places"
	done
}

@test "a throw, which overwrites its own return address, gets no false caller" {
	g++ -O2 -g -o throws "$PROGRAMS/throws.cc"
	cairn record -q -e cpu-clock:u -F 10000 -o throws.cairn -- ./throws
	cairn export --format folded --samples throws.cairn >throws.folded
	check_in throws 'thrower.*;_Unwind_RaiseException' "$START;passer;thrower[^;]*;__cxa_throw;_Unwind_RaiseException"
	check_in throws '_Unwind_RaiseException' \
		"^(\[truncated\](;main)?|$START(;passer;thrower[^;]*;__cxa_throw)?);_Unwind_RaiseException"
	assert_between "$(cairn info --json throws.cairn | jq '100 * .quality.truncated_stacks / .events[0].samples')" 0 5
}
