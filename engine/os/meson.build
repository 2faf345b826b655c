os_sources = files(
  'file.c', 'installation.c', 'path.c', 'process.c', 'resources.c', 'signals.c', 'text.c',
  'thread.c',
)

# The ways between installed folders are relative, so that the tree can be moved.
os_args = []
ways = {}
foreach name, ends : {
  'MODULES_FROM_PROGRAM': [get_option('bindir'), module_dir],
  'GRAPHS_FROM_PROGRAM': [get_option('bindir'), data_dir / 'graphs'],
  'GRAPHS_FROM_LIBRARY': [get_option('libdir'), data_dir / 'graphs'],
}
  way = ends[1]
  if ends[0].startswith('/')
    way = get_option('prefix') / way
  else
    foreach folder : ends[0].split('/')
      way = '..' / way
    endforeach
  endif
  ways += {name: way}
  os_args += '-DLW_@0@="@1@"'.format(name, way)
endforeach

os_dep = declare_dependency(
  link_with: static_library(
    'os', os_sources, c_args: os_args, include_directories: '..', dependencies: system_deps,
  ),
  include_directories: '..',
  dependencies: system_deps,
)
