os_sources = files(
  'file.c', 'installation.c', 'path.c', 'process.c', 'resources.c', 'signals.c', 'text.c',
  'thread.c',
)

# The path from the installed library to the graphs is relative, so that the tree can be moved.
graphs_from_library = data_dir / 'graphs'
if get_option('libdir').startswith('/')
  graphs_from_library = get_option('prefix') / graphs_from_library
else
  foreach folder : get_option('libdir').split('/')
    graphs_from_library = '..' / graphs_from_library
  endforeach
endif
os_args = ['-DLW_GRAPHS_FROM_LIBRARY="@0@"'.format(graphs_from_library)]

os_dep = declare_dependency(
  link_with: static_library(
    'os', os_sources, c_args: os_args, include_directories: '..', dependencies: system_deps,
  ),
  include_directories: '..',
  dependencies: system_deps,
)
