engine_sources += files(
  'append_count.c', 'channels.c', 'cut.c', 'durability.c', 'file.c', 'input.c', 'inspect.c',
  'loss.c', 'narrowing.c', 'numbers.c', 'output.c', 'pipe.c', 'print.c', 'publish.c',
  'read_ahead.c', 'series.c', 'sink.c', 'source.c', 'storage.c', 'write_mark.c',
  'formats/channel_lookup.c', 'formats/datasets.c', 'formats/format.c', 'formats/module.c',
  'formats/npy.c', 'formats/npy_header.c', 'formats/raw.c', 'formats/registry.c',
  'formats/sparse.c', 'formats/stamps.c', 'formats/tiles.c', 'formats/timeline.c',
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
