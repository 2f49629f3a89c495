# A Sysprof capture with every kind of frame that cairn reads.

# sysprof_frame TYPE PID TIME BODY
sysprof_frame() {
	local padding=$((-${#4} / 2 & 7))
	numbers 2 $((24 + ${#4} / 2 + padding)) 0 && numbers 4 "$2" && numbers 8 "$3" && numbers 1 "$1" && zeros 7
	printf %s "$4" && zeros $padding
}

# sysprof_sample PID TIME CHAIN...
sysprof_sample() { sysprof_frame 2 "$1" "$2" "$(numbers 2 $(($# - 2)) 0 && numbers 4 "$1" && numbers 8 "${@:3}")"; }

# sysprof_file PATH CONTENT
sysprof_file() {
	sysprof_frame 13 -1 0 "$(numbers 2 $((${BIG_ENDIAN:-0} ? 0x8000 : 1)) "$(size "$2")" && text "$1" 256)$2"
}

sysprof_capture() {
	printf 5e97cafd01 && numbers 1 $((!${BIG_ENDIAN:-0})) 0 0 && text 2023-01-01T01:00:00+01:00 64
	numbers 8 5 1005 && zeros 168
	sysprof_frame 4 7 10 "$(text '/program --flag')"
	sysprof_frame 3 7 11 "$(numbers 8 0x1000 0x2000 0 0 && text /program 9 && text @00112233445566778899)"
	sysprof_frame 5 7 12 "$(numbers 4 8)"
	sysprof_frame 15 7 13 "$(numbers 4 0 && numbers 2 2 1 && text /a 3 && text / 2)"
	sysprof_sample 7 30 -128 0xffffffff81000104 -512 0x1010 0x1008
	sysprof_sample 8 20 0xe000000000000001 0x1850
	sysprof_frame 14 7 40 "$(numbers 8 0xabc0 64 && numbers 4 7 && numbers 2 1 0 && numbers 8 0x1008)"
	sysprof_frame 7 7 0 "$(numbers 4 1 && numbers 8 0xe000000000000001 && text 'run (app.js:1)')"
	sysprof_file /proc/kallsyms "$(text $'ffffffff81000100 T sys_read\nffffffff81000200 T last\n')"
	sysprof_file __symbols__ "$(numbers 8 0x1000 0x1010 && numbers 4 7 64 && zeros 40 && text _Z4workv)"
}
