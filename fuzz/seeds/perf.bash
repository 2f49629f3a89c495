# perf.data with every kind of record, sample field and feature that cairn reads.

KERNEL=0xffffffff81000000
SAMPLE_FIELDS=0x13fff # all up to the user stack, and the identifier

perf_record() { numbers 4 "$1" && numbers 2 "$2" $((8 + ${#3} / 2)) && printf %s "$3"; }

# perf_timed TYPE MISC PID TIME BODY
perf_timed() { perf_record "$1" "$2" "$5$(numbers 4 "$3" "$3" && numbers 8 "$4" 1 1 0 1)"; }

# perf_attr TYPE CONFIG
perf_attr() {
	numbers 4 "$1" 112
	numbers 8 "$2" 1000 $SAMPLE_FIELDS 0x1f
	if [ "${BIG_ENDIAN:-0}" = 1 ]; then printf 000020; else printf 000004; fi # sample_id_all
	zeros 29
	numbers 8 0x20800 0x1c0 # branches as a call stack; bp, sp and ip
	numbers 4 32 1
	numbers 8 0
	numbers 2 0 0 127 0
}

# perf_sample ID PID TIME MODE CHAIN...
perf_sample() {
	perf_record 9 "$4" "$(
		numbers 8 "$1" "$6" && numbers 4 "$2" "$2" && numbers 8 "$3" 0 "$1" "$1" 0 1000
		numbers 8 2 9 9 "$3" 1 0 "$3" 2 0 # the counters of a group
		numbers 8 $(($# - 4)) "${@:5}"
		numbers 4 4 0 # raw data
		numbers 8 1 0 0x1100 0x1200 0 # one branch
		numbers 8 2 0x7008 0x7000 "${PERF_PC:-0x5010}" # registers
		numbers 8 32 7 0 0x1300 7 32 # the stack
	)"
}

perf_story() {
	perf_timed 1 1 -1 0 "$(numbers 4 -1 0 && numbers 8 $KERNEL 0x100000 $KERNEL && text '[kernel.kallsyms]_text')"
	perf_timed 1 1 -1 0 "$(numbers 4 -1 0 && numbers 8 $KERNEL+0x200000 0x1000 0 && text /lib/disk.ko)"
	perf_timed 3 0x2000 7 10 "$(numbers 4 7 7 && text app)"
	perf_timed 10 2 7 11 "$(numbers 4 7 7 && numbers 8 0x1000 0x1000 0 1 2 3 && numbers 4 5 2 && text /program)"
	perf_timed 10 0x4002 7 12 "$(numbers 4 7 7 && numbers 8 0x3000 0x1000 0 20 -2 -3 && numbers 4 5 2 && text '[vdso]')"
	perf_timed 1 2 7 13 "$(numbers 4 7 7 && numbers 8 0x5000 0x1000 0 && text //anon)"
	perf_timed 1 2 7 14 "$(numbers 4 7 7 && numbers 8 0x6000 0x1000 0 && text /jit-7.dump)"
	perf_sample 1 7 30 2 -512 0x1010 0x3010 0x5010 0x1020
	perf_record 68 0 ''
	perf_timed 7 0 7 20 "$(numbers 4 8 7 8 7 && numbers 8 20)"
	perf_sample 2 8 40 1 -128 $((KERNEL + 0x200010)) $((KERNEL + 16))
	perf_timed 2 0 7 41 "$(numbers 8 1 5)"
	perf_timed 5 0 7 42 "$(numbers 8 42 1 1)"
	perf_timed 13 0 7 43 "$(numbers 8 5)"
	perf_timed 4 0 8 50 "$(numbers 4 8 7 8 7 && numbers 8 50)"
	perf_record 68 0 ''
}

perf_string() { numbers 4 16 && text "$1" 16; }

perf_feature() {
	case $1 in
	1)
		printf 170844 && text tracing0.6 11 && zeros 6 && text a 2 && zeros 8 && text b 2 && zeros 8
		numbers 4 0 1 && text sched 6 && numbers 4 1 && numbers 8 24 && text $'name: wake\nID: 5\n' 24
		;;
	2) perf_record 67 0x8002 "$(numbers 4 -1 && numbers 8 -2 -3 && numbers 4 -4 20 && text /program)" ;;
	4) perf_string 6.1.0 ;;
	6) perf_string x86_64 ;;
	11) numbers 4 2 && perf_string perf && perf_string record ;;
	12) numbers 4 1 112 && perf_attr 1 0 && numbers 4 1 && perf_string cpu-clock && numbers 8 1 ;;
	29) numbers 4 1 1 && numbers 8 1700000000000000000 5 ;;
	esac
}

PERF_FEATURES=(1 2 4 6 11 12 29)

# perf_file RECORDS
perf_file() {
	local feature bits=0 contents='' content start=$((104 + 16 + 2 * 128))
	for feature in "${PERF_FEATURES[@]}"; do bits=$((bits | 1 << feature)); done
	numbers 8 0x32454c4946524550 104 128 120 256 $start "$(size "$1")" 0 0 $bits 0 0 0 1 2
	perf_attr 1 0 && numbers 8 104 8 && perf_attr 2 5 && numbers 8 112 8
	printf %s "$1"
	for feature in "${PERF_FEATURES[@]}"; do
		content=$(perf_feature "$feature")
		numbers 8 $((start + (${#1} + ${#contents}) / 2 + 16 * ${#PERF_FEATURES[@]})) "$(size "$content")"
		contents+=$content
	done
	printf %s "$contents"
}

# perf_pipe RECORDS
perf_pipe() {
	local tracing
	tracing=$(perf_feature 1)
	numbers 8 0x32454c4946524550 16
	perf_record 64 0 "$(perf_attr 1 0 && numbers 8 1)"
	perf_record 64 0 "$(perf_attr 2 5 && numbers 8 2)"
	perf_record 80 0 "$(numbers 8 6 && perf_feature 6)"
	perf_record 78 0 "$(numbers 8 2 1 && text cpu-clock)"
	perf_record 66 0 "$(numbers 4 "$(size "$tracing")" 0)" && printf %s "$tracing"
	perf_record 71 0 "$(numbers 8 8)" && zeros 8
	perf_feature 2
	printf %s "$1"
}

make_perf_seeds() {
	local story
	story=$(perf_story)
	perf_file "$story" | to_bytes >file.data
	perf_pipe "$story" | to_bytes >pipe.data
	perf_pipe "$(perf_record 81 0 "$(to_bytes <<<"$story" | zstd --no-check | to_hex)")" | to_bytes >compressed.data
	BIG_ENDIAN=1 perf_file "$(BIG_ENDIAN=1 perf_story)" | to_bytes >big-endian.data
}
