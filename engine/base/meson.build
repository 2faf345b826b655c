common_sources += files(
  'arena.c', 'array.c', 'axis.c', 'blocking.c', 'buffer.c', 'cache.c', 'cancel.c',
  'crash_context.c', 'diagnostics.c', 'dtype.c', 'duration.c', 'error.c', 'excerpt.c',
  'host_limits.c', 'host_memory.c', 'installation.c', 'messages.c', 'module.c', 'names.c', 'pool.c',
  'spelling.c', 'terminal.c', 'text.c', 'thread.c', 'timebase.c', 'unit.c', 'unit_table.c',
  'unit_text.c', 'utf8.c',
)

# The ways between installed folders are relative, so that the tree can be moved.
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
  common_args += '-DLW_@0@="@1@"'.format(name, way)
endforeach
