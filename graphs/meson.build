install_subdir(
  '.',
  exclude_files: 'meson.build', exclude_directories: ['__pycache__', 'host/__pycache__'],
  strip_directory: true,
  install_dir: data_dir / 'graphs',
)

# A build tree has the library of subgraphs too.
run_command('ln', '-sf', meson.current_source_dir() / 'lib', meson.current_build_dir(), check: true)

# Built so that it is tested. Its source is what is installed.
acquire = executable(
  'acquire', 'host/acquire.c',
  dependencies: [labwire_dep, cc.find_library('m')], build_by_default: not meson.is_subproject(),
)
install_symlink('examples', pointing_to: 'graphs/host', install_dir: data_dir)
