# shellcheck shell=bash
# Three shapes of real work, and perf's recordings of them. Each run_* function takes a command to put in front.

# Deep JavaScript stacks: two copies of the TypeScript compiler checking its own source.
run_deep() {
	if [ ! -d "$DATA/typescript" ]; then
		# Unpacked, not installed: the package conflicts with other builds of node.
		as_root apt-get update -qq >&2
		(cd "$DATA" && apt-get download -qq node-typescript && dpkg -x node-typescript_*.deb typescript) >&2
	fi
	# shellcheck disable=SC2016
	(cd "$DATA" && "$@" sh -c '
		for copy in 1 2; do node --perf-basic-prof "$0" --allowJs --checkJs --noEmit "$0" >/dev/null & done
		wait' "$DATA/typescript/usr/share/nodejs/typescript/lib/tsc.js")
	rm -f "$DATA"/isolate-*.log
}

# Optimised C without frame pointers: Python working through 600 files of its own library.
run_dwarf() {
	"$@" /usr/bin/python3.11 bench/programs/compile_library.py "${PYTHON_FILES:-600}"
}

# Many short processes: zlib's example programs compiled 20 times over, two at once.
run_build() {
	local sources=()
	for _ in $(seq "${BUILD_ROUNDS:-20}"); do
		sources+=(/usr/share/doc/zlib1g-dev/examples/{enough,example,fitblk,gun,gzappend,gzjoin,gzlog,gznorm}.c)
		sources+=(/usr/share/doc/zlib1g-dev/examples/{minigzip,zpipe,zran}.c)
	done
	printf '%s\n' "${sources[@]}" >"$DATA/sources.txt"
	"$@" xargs -a "$DATA/sources.txt" -n 1 -P 2 /usr/bin/gcc -w -O2 -g -c -o /dev/null
}

# recording deep|dwarf|build: print the path of perf's recording, made on first use.
recording() {
	local file=$DATA/$1.data options map
	case $1 in
	deep) options=(-F 20000 -g -m 4096) ;;
	dwarf) options=(-F 8000 --call-graph dwarf -m 16384) ;;
	build) options=(-F 10000 -g -m 4096) ;;
	esac
	if [ ! -f "$file" ]; then
		say "recording $1"
		"run_$1" perf record --quiet -N -e cpu-clock "${options[@]}" -o "$file.new" -- >&2
		mv "$file.new" "$file"
		if [ "$1" = deep ]; then
			for map in $(perf report -i "$file" --stdio --no-children -g none --sort pid 2>/dev/null |
				sed -n 's|.* \([0-9]*\):node *$|/tmp/perf-\1.map|p'); do
				[ ! -f "$map" ] || cp -p "$map" "$DATA"
			done
		fi
	fi
	# Every profiler looks for node's names in /tmp, which may have been emptied since.
	find "$DATA" -maxdepth 1 -name 'perf-*.map' -exec cp -pn {} /tmp \;
	echo "$file"
}
