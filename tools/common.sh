# shellcheck shell=bash
# What ./dev and the scripts behind it share. They all run in the project's root.

say() { printf 'dev: %s\n' "$*" >&2; }

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

project_version() { sed -n "s/^  version: '\(.*\)',$/\1/p" meson.build; }

# The time, in seconds, that packages give their files.
source_date() { echo "${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || stat -c %Y meson.build)}"; }

# need GROUP...: install what is missing of those groups in tools/packages.txt, and the page's tools if they use them.
need() {
	need_debian "$@"
	[[ ! " $* " =~ \ (test|lint|bench)\  ]] || need_npm
}

install_debian() {
	say "installing $*"
	as_root apt-get update -qq >&2
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >&2
}

# Debian's eslint and tsc are too old for web/. Its npm conflicts with a Node.js from elsewhere, which brings its own.
need_npm() {
	! cmp -s package-lock.json node_modules/.installed || return 0
	command -v npm >/dev/null || install_debian npm
	say "installing the packages of package-lock.json"
	npm ci --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel=error >&2
	cp package-lock.json node_modules/.installed
}

need_debian() {
	if ! command -v dpkg-query >/dev/null; then
		say "this is not Debian: install the equivalents of '$*' in tools/packages.txt yourself"
		return
	fi
	local missing
	mapfile -t missing < <(comm -23 \
		<(awk -v uses=" $* " '!/^#/ && uses ~ " (" $1 ") " { for (i = 2; i <= NF; i++) print $i }' tools/packages.txt |
			sort -u) \
		<(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u))
	[ ${#missing[@]} = 0 ] || install_debian "${missing[@]}"
}

# configure DIR [MESON OPTION...]: set DIR up, again whenever the options or the sources to build change.
configure() {
	local dir=$1 stamp again=()
	shift
	stamp=$(echo "$@" && cksum meson.build && tools/list-sources src man tests bench fuzz)
	[ "$stamp" != "$(cat "$dir/configured" 2>/dev/null)" ] || return 0
	[ ! -f "$dir/build.ninja" ] || again=(--reconfigure)
	mkdir -p "$dir"
	meson setup "${again[@]}" "$dir" "$@" >"$dir/setup.log" || { cat "$dir/setup.log" >&2 && return 1; }
	echo "$stamp" >"$dir/configured"
}

# compile DIR [TARGET...]: silent unless it is on a terminal or has something to report.
compile() {
	if [ -t 2 ]; then
		ninja -C "$@" >&2
	else
		(cd "$1" && shift && ninja "$@") | sed -E '/^(\[[0-9]+\/[0-9]+\] |ninja: no work)/d' >&2
	fi
}
