# The fuzzers' seeds as fixtures of every format, and the checks that the tests of bad conditions share.

# confine MEBIBYTES CPU_SECONDS: bound each process started from here on, so that a broken guard fails a test and not
# the machine. Sanitizers reserve terabytes of addresses, so they are told to watch the memory in use instead.
confine() {
	if [ -n "${CAIRN_SANITIZED:-}" ]; then
		export ASAN_OPTIONS=$ASAN_OPTIONS:hard_rss_limit_mb=$(($1 + 768)):max_allocation_size_mb=$1
	else
		ulimit -v $(($1 * 1024))
	fi
	ulimit -t "$2" -f $((512 * 1024)) -c 0
}

setup() {
	confine 2048 300
	cd "$BATS_TEST_TMPDIR" || return
}

# Sets SEEDS, and ROOT to a sysroot with the program that the seeds were "recorded" from.
make_seeds() {
	export SEEDS=$BATS_RUN_TMPDIR/seeds ROOT=$BATS_RUN_TMPDIR/root
	[ ! -d "$ROOT" ] || return 0
	"$PROJECT/fuzz/make-seeds" "$SEEDS" "$ROOT"
}

# The names of the export formats that write one file.
file_formats() {
	cairn export --format '?' 2>&1 | sed 's/.*there are //; s/,//g; s/\<gprof\>//'
}

# many_stacks COUNT: folded text.
many_stacks() {
	awk -v count="$1" 'BEGIN { for (i = 0; i < count; i++) printf "main;f%d;g%d %d\n", i % 97, i * 7919, i + 1 }'
}

# profile_of PATH ADDRESS...: perf.data with a sample at each of those file offsets of the program at PATH.
profile_of() (
	# shellcheck source=fuzz/seeds/hex.bash
	source "$PROJECT/fuzz/seeds/hex.bash"
	# shellcheck source=fuzz/seeds/perf.bash
	source "$PROJECT/fuzz/seeds/perf.bash"
	trap - DEBUG # bats would trace every byte
	LC_ALL=C
	base=${BASE:-0x10000000}
	numbers 8 0x32454c4946524550 16
	perf_record 64 0 "$(perf_attr 1 0 && numbers 8 1)"
	perf_record 80 0 "$(numbers 8 6 && perf_feature 6)"
	perf_record 80 0 "$(numbers 8 4 && numbers 4 72 && text "$(uname -r)" 72)"
	perf_timed 1 2 7 1 "$(numbers 4 7 7 && numbers 8 "$base" 0x10000 0 && text "$1")"
	for ((i = 2; i <= $#; i++)); do
		PERF_PC=$base+${!i} perf_sample 1 7 $i 2 -512 "$base+${!i}"
	done
)

write_profile() { profile_of "${@:2}" | tr a-f A-F | basenc --base16 --decode >"$1"; }

# offset_of FILE FUNCTION: the seeds' programs have their code at an address that differs from its file offset.
offset_of() {
	local address offset
	read -r address offset < <(llvm-readelf -SW "$1" | sed -n 's/.* \.text *PROGBITS *//p' | cut -d ' ' -f 1,2)
	echo $((0x$(llvm-nm "$1" | awk -v name="$2" '$3 == name { print $1 }') - 0x$address + 0x$offset))
}
