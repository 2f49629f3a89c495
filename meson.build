project('cairn', 'c',
  version: '0.1.0',
  license: 'BSD-2-Clause',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
can_record = get_option('record').require(host_machine.system() == 'linux').allowed()

add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DCAIRN_VERSION="@0@"'.format(meson.project_version()),
  '-DCAIRN_CAN_RECORD=@0@'.format(can_record.to_int()),
  '-Wformat=2', '-Wmissing-prototypes', '-Wshadow', '-Wstrict-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings',
  '-Wno-missing-field-initializers',
  language: 'c',
)

add_project_link_arguments(cc.get_supported_link_arguments('-Wl,-z,relro,-z,now'), language: 'c')

core_dependencies = [
  dependency('libelf'), dependency('libdw'), cc.find_library('iberty'),
  dependency('libzstd'), dependency('zlib'), dependency('libdeflate'), dependency('liblzma'),
  dependency('jansson'), dependency('libprotobuf-c'), cc.find_library('Zydis'), cc.find_library('unistring'),
  dependency('threads'), cc.find_library('m'),
]
core_folders = ['base', 'profile', 'symbols', 'unwind', 'ingest', 'formats', 'analysis', 'views']
if can_record
  core_folders += 'record'
  core_dependencies += cc.find_library('pfm')
endif

list_sources = find_program('tools/list-sources')
includes = include_directories('src')
public_includes = include_directories('include')
generated_sources = []
generated_sources += custom_target('pprof messages',
  input: 'src/formats/pprof/pprof.proto', output: ['pprof.pb-c.c', 'pprof.pb-c.h'],
  command: [find_program('protoc-c'), '--proto_path=' + meson.current_source_dir() / 'src/formats/pprof',
            '--c_out=@OUTDIR@', 'pprof.proto'])
generated_sources += custom_target('web page',
  input: 'web/index.html', output: 'html_shell.c', depfile: 'html_shell.d',
  command: [find_program('tools/embed-page'), '@INPUT@', '@OUTPUT@', '@DEPFILE@'])

core_paths = []
foreach folder : core_folders
  core_paths += 'src' / folder
endforeach
core_library = static_library('cairn-core',
  run_command(list_sources, core_paths, check: true).stdout().split(), generated_sources,
  include_directories: includes, dependencies: core_dependencies, gnu_symbol_visibility: 'hidden')
core = declare_dependency(link_with: core_library, include_directories: includes, dependencies: core_dependencies)

cli_sources = []
foreach source : run_command(list_sources, 'src/tui', 'src/cli', check: true).stdout().split()
  cli_sources += source == 'src/cli/main.c' ? [] : source
endforeach
# cairn finds cairn-fleet relative to itself, so that an installed tree can be moved.
bin_to_libexec = run_command(find_program('python3'), '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  get_option('prefix') / get_option('libexecdir') / 'cairn', get_option('prefix') / get_option('bindir'),
  check: true).stdout().strip()
cli_dependencies = [core, dependency('ncursesw')]
cli_library = static_library('cairn-cli', cli_sources,
  c_args: '-DCAIRN_BIN_TO_LIBEXEC="@0@"'.format(bin_to_libexec), dependencies: cli_dependencies)
cli = declare_dependency(link_with: cli_library, dependencies: cli_dependencies)
executable('cairn', 'src/cli/main.c', dependencies: cli, install: true)
executable('cairn-fleet', run_command(list_sources, 'src/fleet', check: true).stdout().split(),
  dependencies: [cli, dependency('libcurl', version: '>= 7.85')],
  install: true, install_dir: get_option('libexecdir') / 'cairn')

subdir('src/api')
install_headers('include/cairn.h')
if meson.can_run_host_binaries()
  subdir('man')
endif
# FreeBSD has a pmcstat of its own.
if get_option('pmcstat').disable_auto_if(host_machine.system() == 'freebsd').allowed()
  install_symlink('pmcstat', pointing_to: 'cairn', install_dir: get_option('bindir'))
  install_symlink('pmcstat.1', pointing_to: 'cairn-pmcstat.1', install_dir: get_option('mandir') / 'man1')
endif
docdir = get_option('datadir') / 'doc/cairn'
install_data('LICENSE', 'NOTICES.md', 'README.md', install_dir: docdir)
install_subdir('docs', install_dir: docdir)
install_subdir('examples', install_dir: docdir)

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  # Each C file here is a program: a unit test, or a tool that the tests or benchmarks run.
  fs = import('fs')
  support = static_library('test-support',
    run_command(list_sources, 'tests/support', check: true).stdout().split(),
    include_directories: 'tests', dependencies: [core, cmocka])
  foreach source : run_command(list_sources, 'tests/unit', 'tests/tools', 'bench/tools', check: true).stdout().split()
    executable(fs.stem(source), source,
      link_with: [support, api_library], include_directories: ['tests', public_includes], dependencies: [core, cmocka])
  endforeach
endif

if cmocka.found() or get_option('fuzzer')
  # The target for `cairn pull` brings its own server.
  fuzz_sources = []
  foreach source : run_command(list_sources, 'fuzz/targets', 'src/fleet', check: true).stdout().split()
    fuzz_sources += source in ['src/fleet/main.c', 'src/fleet/server.c'] ? [] : source
  endforeach
  fuzz_targets = static_library('fuzz-targets', fuzz_sources, dependencies: cli)
  executable('replay', 'fuzz/replay.c', link_with: fuzz_targets, dependencies: cli)
  if get_option('fuzzer')
    executable('fuzzer', link_whole: fuzz_targets, dependencies: cli, link_args: '-fsanitize=fuzzer')
  endif
endif
