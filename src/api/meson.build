# libcairn. Its soname changes only if a promise of cairn.h is broken.
api_library = static_library('cairn-api',
  run_command(list_sources, 'src/api', check: true).stdout().replace('src/api/', '').split(),
  include_directories: public_includes, dependencies: core, gnu_symbol_visibility: 'hidden')

shared_library('cairn', link_whole: api_library, dependencies: core,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'cairn.map', link_depends: 'cairn.map',
  version: meson.project_version(), soversion: '0', install: true)

# The archive holds one object whose internal names are local, so that they cannot clash with a program's own.
prelinked = custom_target('prelinked library', input: [api_library, core_library], output: 'prelinked.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', '-o', '@OUTPUT@',
            '-Wl,--whole-archive', '@INPUT0@', '-Wl,--no-whole-archive', '@INPUT1@'])
static_library('cairn',
  custom_target('localised library', input: prelinked, output: 'cairn.o',
    command: [find_program('objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@']),
  install: true)

# Flags rather than Requires.private, for which pkg-config would make every user install those libraries' headers.
import('pkgconfig').generate(name: 'cairn', description: 'Load, build, analyse and export call-stack profiles',
  version: meson.project_version(),
  libraries: ['-L${libdir}', '-lcairn'],
  libraries_private: ['-ldw', '-lelf', '-liberty', '-lzstd', '-lz', '-ldeflate', '-llzma', '-ljansson', '-lprotobuf-c',
                      '-lZydis', '-lunistring', '-pthread', '-lm'])
