engine_sources += files(
  'channels.c', 'cut.c', 'file.c', 'input.c', 'loss.c', 'narrowing.c', 'numbers.c', 'output.c',
  'pipe.c', 'print.c', 'append_count.c', 'publish.c', 'read_ahead.c', 'durability.c', 'series.c', 'sink.c',
  'source.c', 'storage.c', 'inspect.c', 'write_mark.c', 'formats/datasets.c', 'formats/format.c',
  'formats/npy.c', 'formats/npy_header.c', 'formats/raw.c',
  'formats/channel_lookup.c', 'formats/segments.c', 'formats/tiles.c', 'formats/timeline.c',
  'formats/module.c', 'formats/sparse.c', 'formats/registry.c',
)

png_dep = dependency('libpng', required: get_option('png'), include_type: 'system')
if png_dep.found()
  format_modules += {'name': 'png', 'sources': files('formats/png.c'), 'dependencies': png_dep}
endif

subdir('formats/tdms')
subdir('formats/text')
subdir('formats/hdf5')
subdir('formats/matlab')
subdir('formats/sigmf')
subdir('formats/tiff')
subdir('formats/wav')
