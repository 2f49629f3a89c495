#!/usr/bin/env bats
# The Debian package and the source tarball, used from outside the checkout.
# shellcheck disable=SC2154 # `run` sets $stderr
load helpers
load installed

need_debian_build() {
	need_plain_build
	command -v dpkg-deb >/dev/null || skip "this is not Debian"
}

setup() {
	need_debian_build
	cd "$BATS_TEST_TMPDIR" || return
}

setup_file() {
	! would_skip need_debian_build || return 0
	cd "$BATS_FILE_TMPDIR" || return
	DEB=$("$PROJECT/packaging/make-deb" "$BUILD" .)
	dpkg-deb -x "$DEB" root
	export DEB USR=$PWD/root/usr
}

@test "the package holds the programs, library, manual, completions, guides and notices" {
	local file
	for file in bin/{cairn,pmcstat} libexec/cairn/cairn-fleet include/cairn.h share/man/man1/{cairn,cairn-record,pmcstat}.1.gz \
		share/{bash-completion/completions/cairn,zsh/vendor-completions/_cairn,fish/vendor_completions.d/cairn.fish} \
		share/doc/cairn/{copyright,docs/library.md}; do
		[ -s "$USR/$file" ] || fail "no $file"
	done
	ls -L "$USR"/lib/*/libcairn.{a,so,so.0}
	grep -qx prefix=/usr "$USR"/lib/*/pkgconfig/cairn.pc
	grep -q libiberty "$USR/share/doc/cairn/copyright"
	(cd "$USR/.." && dpkg-deb --info "$DEB" md5sums | md5sum --check --quiet)
}

@test "it depends on the package of every library that it loads, and looks in no other place" {
	local depends library libraries
	depends=" $(dpkg-deb --field "$DEB" Depends | tr , ' ') "
	libraries=$(readelf -d "$USR"/bin/* "$USR"/libexec/cairn/* "$USR"/lib/*/libcairn.so)
	assert_lacks "$libraries" PATH
	grep -oP 'NEEDED.*\[\K[^]]+' <<<"$libraries" | sort -u | sed 's|^|*/lib/*-linux-gnu/|' |
		xargs dpkg --search | grep -v -- -cross | cut -d: -f1 | sort -u >packages
	grep -qx libdw1 packages
	while read -r library; do assert_contains "$depends" " $library "; done <packages
}

@test "unpacked, it records and reports, also as pmcstat" {
	need_sampling
	cc -O2 -g -o program "$PROGRAMS/two_callers.c"
	env -i "$USR/bin/cairn" record -q -- ./program
	assert_equal "$(env -i "$USR/bin/cairn" report --no-inline --sort total --json |
		jq '[.rows[].name | select(IN("main", "first", "second", "work"))] | length')" 4
	assert_contains "$(env -i "$USR/bin/pmcstat" -R profile.cairn -G -)" second
}

# One build serves two ends: the tarball is complete, and all but src/record stands without it.
@test "the tarball builds and installs with recording switched off, and then reads but does not record" {
	[ -e "$PROJECT/.git" ] || skip "the tarball is made from a git checkout"
	tar -xf "$("$PROJECT/packaging/make-tarball" .)"
	meson setup built cairn-*/ -Drecord=disabled -Dtests=disabled -Doptimization=0 -Ddebug=false -Dwerror=true
	ninja -C built --quiet
	install_copy built "$PWD/root"
	rm -r built cairn-*/
	PATH=$PREFIX/bin:$PATH

	assert_lacks "$(nm "$PREFIX/bin/cairn")" cairn_session_new
	assert_lacks "$(readelf -d "$PREFIX/bin/cairn")" libpfm
	printf 'main;f 3\nmain 1\n' | cairn export -o profile.cairn -
	assert_equal "$(cairn report --json | jq -c '[.rows[] | [.name, .self, .total]]')" '[["f",3,3],["main",1,4]]'
	local command
	for command in 'record true' 'stat true' list 'pmcstat -P cycles -O out true'; do
		# shellcheck disable=SC2086
		run -69 cairn $command
	done
}

@test "the check for Linux-only code finds it, unless it is guarded" {
	mkdir -p src/base src/record
	echo '#include <linux/perf_event.h>' >src/record/fine.c
	printf '%s\n' '#ifdef __linux__' '#include <linux/fs.h>' '#else' '#include <sys/epoll.h>' '#endif' \
		'// gettid()' 'puts("prctl(");' 'n = gettid();' '#ifdef O_TMPFILE' 'f = O_TMPFILE;' '#endif' >src/base/a.c
	run ! "$PROJECT/tools/check-portable" src
	assert_equal "$(cut -d: -f1,2 <<<"$output" | paste -sd' ')" "src/base/a.c:4 src/base/a.c:8"
}
