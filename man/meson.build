# The manual and the completions are written by a program that is linked with the commands' tables.
generator = executable('generate-manual',
  run_command(list_sources, 'man', check: true).stdout().replace('man/', '').split(),
  dependencies: cli)
custom_target('manual and completions',
  output: ['man1', 'cairn', '_cairn', 'cairn.fish'],
  command: [generator, '@OUTPUT@'],
  install: true,
  install_dir: [
    get_option('mandir'),
    get_option('datadir') / 'bash-completion/completions',
    get_option('datadir') / 'zsh/site-functions',
    get_option('datadir') / 'fish/vendor_completions.d',
  ],
)
