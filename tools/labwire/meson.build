command_sources = files(
  'arguments.c', 'check.c', 'commands.c', 'signals.c', '../../engine/export/device_info.c', 'diagram.c',
  'expand.c', 'explain.c', 'fit.c', 'flags.c', 'help.c', '../../engine/export/file_info.c', 'main.c', 'open.c', '../../engine/export/type_help.c', 'print.c',
  'progress.c', 'run.c', 'schema.c', 'stop.c',
)

# tools/generate writes these from the tables of commands and flags.
install_man('generated/labwire.1')
install_data(
  'generated/labwire.bash',
  rename: 'labwire', install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)
install_data(
  'generated/labwire.zsh',
  rename: '_labwire', install_dir: get_option('datadir') / 'zsh' / 'site-functions',
)
install_data(
  'generated/labwire.fish', install_dir: get_option('datadir') / 'fish' / 'vendor_completions.d',
)
