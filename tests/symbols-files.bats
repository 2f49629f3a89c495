#!/usr/bin/env bats
# Finding the file that ran, and its debug files.
load helpers
load symbols

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_names whole gcc
	build_names rebuilt gcc -O1
	build_names anonymous gcc -Wl,--build-id=none
	objcopy --only-keep-debug whole whole.debug
	strip -o stripped whole
	BUILT=$PWD ID=$(build_id_of whole) BY_ID=$(build_id_path whole) MAIN=$(address_of whole main)
	NAMED=$(llvm_frames whole <<<"0x$MAIN")
	export BUILT ID BY_ID MAIN NAMED
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export HOME=$PWD/home
}

# put FILE PATH: a copy of a built file, with the folders that it needs.
put() {
	install -D "$BUILT/$1" "$2"
}

assert_named() {
	assert_equal "$(name_at "$MAIN" --lines "$@")" "$NAMED"
}

# assert_problem PROBLEM ARGUMENT...
assert_problem() {
	run -0 name_at "$MAIN" --lines "${@:2}"
	assert_equal "${lines[-1]}" "problem: $1"
	assert_lacks "$output" main
}

@test "a file is used only if it has the recorded build id" {
	put whole program
	assert_named --build-id "$ID" program
	put rebuilt program
	assert_problem stale --build-id "$ID" program
	put anonymous program
	assert_problem stale --build-id "$ID" program
	assert_problem missing --build-id "$ID" gone
	echo text >text
	assert_problem unreadable text
	mkfifo fifo
	assert_problem missing fifo
}

@test "perf pads short build ids and cuts long ones" {
	build_names short gcc -Wl,--build-id=0x0123456789abcdef
	padded=0123456789abcdef000000000000000000000000
	assert_equal "$(name_at "$(address_of short main)" --build-id $padded short)" main
	install -D short debug/.build-id/01/23456789abcdef
	assert_equal "$(name_at "$(address_of short main)" --build-id $padded --debug-dir debug /gone)" main
	build_names long gcc -Wl,--build-id=0x"$ID$ID"
	assert_equal "$(name_at "$(address_of long main)" --build-id "$ID" long)" main
}

@test "without a build id, the inode and times tell that a file was replaced" {
	put whole program
	inode=$(stat -c %i program)
	assert_named --inode "$inode" --recorded "$(date -d '+1 minute' +%s%N)" program
	assert_problem stale --inode $((inode + 1)) program
	assert_problem stale --inode "$inode" --recorded "$(date -d '-1 minute' +%s%N)" program
	assert_problem missing "program (deleted)"
	assert_named --build-id "$ID" "program (deleted)"
	if generation=$(lsattr -v program 2>/dev/null | awk '{ print $1 }') && [ -n "$generation" ]; then
		assert_named --generation "$generation" program
		assert_problem stale --generation $((generation + 1)) program
	fi

	# A copy has an inode and times of its own.
	put whole root/bin/program
	assert_named --inode "$inode" --recorded 1 --sysroot root /bin/program
	assert_named --inode "$inode" --recorded 1 --debug-dir root/bin /bin/program
}

@test "a descriptor outlasts its file" {
	put rebuilt program
	assert_named --fd 7 program 7<"$BUILT/whole"
}

@test "a stale file is passed over for a good copy" {
	put rebuilt program
	put whole "home/.debug/$BY_ID/elf"
	assert_named --build-id "$ID" "$PWD/program"
	mv home/.debug archive
	assert_named --build-id "$ID" --debug-dir archive "$PWD/program"
}

@test "a debug file can stand in for a file that is gone" {
	put whole.debug "debug/$BY_ID.debug"
	assert_named --build-id "$ID" --debug-dir debug /gone
	read -r _ offset address _ < <(llvm-readelf --segments "$BUILT/whole" | grep 'LOAD.*R E')
	assert_equal "$(name_at "$offset" --mappings 4096 --build-id "$ID" --debug-dir debug /gone)" "$(printf %x "$address")"
}

@test "each place for a debug file" {
	for place in "root/usr/lib/debug/$BY_ID.debug" root/usr/lib/debug/bin/program.debug root/bin/program.debug \
		"debug/$BY_ID.debug" debug/program.debug debug/bin/program.debug debug/program "home/.debug/$BY_ID/debug"; do
		put stripped root/bin/program
		put rebuilt "$place"
		assert_problem "no symbols" --sysroot root --debug-dir debug /bin/program
		put whole.debug "$place"
		assert_named --sysroot root --debug-dir debug /bin/program
		rm "$place"
	done
}

@test "a debug link is checked by its CRC" {
	objcopy --remove-section .note.gnu.build-id "$BUILT/whole" anonymous
	objcopy --only-keep-debug anonymous linked.dbg
	objcopy --strip-all --add-gnu-debuglink=linked.dbg anonymous program
	assert_named program
	mkdir .debug
	mv linked.dbg .debug
	assert_named "$PWD/program"
	echo >>.debug/linked.dbg
	assert_problem "no symbols" program
}

@test "another system's paths never lead to this machine's files" {
	put whole program
	assert_problem missing --foreign "$PWD/program"
	mkdir root
	ln -s "$PWD/program" root/link
	assert_problem missing --foreign --sysroot root /link
	put whole "home/.debug/$BY_ID/elf"
	assert_problem missing --foreign --build-id "$ID" /gone
}

@test "compressed sections" {
	for method in zlib zlib-gnu zstd; do
		objcopy --compress-debug-sections=$method "$BUILT/whole" $method
		assert_like_llvm $method plain_names "$BUILT/whole"
	done
}

@test "DWARF that dwz shared between files" {
	put whole one
	put whole two
	dwz -m shared.debug -M elsewhere/shared.debug one two
	install -D shared.debug elsewhere/shared.debug
	assert_like_llvm one plain_names "$BUILT/whole"

	# Without the shared file, no frame is made up.
	rm -r elsewhere
	assert_lacks "$(symbolize --inlines one <addresses)" scramble
	install -D shared.debug "debug/$(build_id_path shared.debug).debug"
	assert_contains "$(symbolize --inlines --debug-dir debug one <addresses)" $'scramble\tstir\twork'
}

@test "MiniDebugInfo" {
	objcopy --strip-all --keep-symbol=main "$BUILT/whole.debug" symbols
	xz symbols
	objcopy --add-section .gnu_debugdata=symbols.xz "$BUILT/stripped" program
	assert_equal "$(name_at "$MAIN" program)" main
	truncate -s 100 symbols.xz
	objcopy --add-section .gnu_debugdata=symbols.xz "$BUILT/stripped" program
	assert_problem "no symbols" program
}

@test "debuginfod is asked only on request" {
	put stripped "server/buildid/$ID/executable"
	put whole.debug "server/buildid/$ID/debuginfo"
	export DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache
	assert_problem missing --build-id "$ID" /gone
	[ ! -e cache ]
	assert_named --debuginfod --build-id "$ID" /gone
	assert_problem missing --debuginfod --build-id 0123456789abcdef /gone
}

@test "the C library's debug package" {
	libc=$(ldd "$BUILT/whole" | awk '/libc\.so/ { print $3 }')
	debug=/usr/lib/debug/$(build_id_path "$libc").debug
	[ -e "$debug" ] || skip "the C library has no debug file here"
	assert_contains "$(name_at "$(address_of "$debug" _int_malloc)" --lines "$libc")" "_int_malloc at malloc/malloc.c:"
}
