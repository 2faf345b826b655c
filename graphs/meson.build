install_subdir(
  '.',
  exclude_files: 'meson.build', strip_directory: true,
  install_dir: get_option('datadir') / 'labwire' / 'graphs',
)
