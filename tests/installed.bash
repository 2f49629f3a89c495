# For tests of what is installed or packed.

# Sanitised objects are not what is shipped, and other programs cannot link them.
need_plain_build() {
	[ -z "${CAIRN_SANITIZED:-}" ] || skip "not with sanitizers"
}

# shellcheck disable=SC2034 # the tests use it
BUILD=${CAIRN_BUILD:-$PROJECT/build}

# install_copy BUILD-FOLDER DESTDIR: install there, and export its PREFIX.
install_copy() {
	meson install -C "$1" --no-rebuild --quiet --destdir "$2"
	PREFIX=$(find "$2" -path '*/include/cairn.h')
	export PREFIX=${PREFIX%/include/cairn.h}
}

commands() {
	cairn --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p'
}

# long_options COMMAND: those that its help lists.
long_options() {
	cairn "$1" --help | sed -nE 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p'
}
