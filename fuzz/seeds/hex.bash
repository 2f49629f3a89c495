# Binary files are built as hex text. BIG_ENDIAN=1 turns the numbers round.

# numbers BYTES VALUE...
numbers() {
	local value i
	for value in "${@:2}"; do
		for ((i = 0; i < $1; i++)); do
			printf %02x $(((value) >> 8 * (${BIG_ENDIAN:-0} ? $1 - 1 - i : i) & 255))
		done
	done
}

zeros() { printf "%$((2 * $1))s" '' | tr ' ' 0; }

# text TEXT [BYTES]: by default with a NUL, and padded to a multiple of 8.
text() {
	local i
	for ((i = 0; i < ${#1}; i++)); do printf %02x "'${1:i:1}"; done
	zeros $((${2:-${#1} / 8 * 8 + 8} - ${#1}))
}

size() { echo $((${#1} / 2)); }
to_bytes() { tr a-f A-F | basenc --base16 --decode; }
to_hex() { basenc --base16 --wrap 0; }
