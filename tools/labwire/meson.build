command_sources = files(
  'arguments.c', 'commands.c', 'flags.c', 'help.c', 'main.c', 'progress.c', 'signals.c', 'text.c',
)

# The way from the installed command to the library is relative, so that the tree can be moved.
command_rpath = get_option('prefix') / get_option('libdir')
if not get_option('bindir').startswith('/') and not get_option('libdir').startswith('/')
  command_rpath = '$ORIGIN'
  foreach folder : get_option('bindir').split('/')
    command_rpath = command_rpath / '..'
  endforeach
  command_rpath = command_rpath / get_option('libdir')
endif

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
