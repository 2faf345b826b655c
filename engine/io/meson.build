engine_sources += files(
  'channels.c', 'cut.c', 'file.c', 'input.c', 'loss.c', 'narrowing.c', 'numbers.c', 'output.c',
  'pipe.c', 'progress.c', 'publish.c', 'read_ahead.c', 'safeguard.c', 'series.c', 'sink.c',
  'source.c', 'storage.c', 'inspect.c', 'tail.c', 'formats/datasets.c', 'formats/format.c',
  'formats/npy.c', 'formats/npy_header.c', 'formats/prefixed.c', 'formats/raw.c',
  'formats/name_index.c', 'formats/segments.c', 'formats/tiles.c', 'formats/timeline.c',
  'formats/module.c', 'formats/registry.c',
)

sndfile_dep = dependency('sndfile', required: get_option('wav'))
if sndfile_dep.found()
  format_modules += {
    'name': 'wav',
    'sources': files('formats/riff.c', 'formats/sound.c', 'formats/wav.c'),
    'dependencies': sndfile_dep,
  }
endif

subdir('formats/tdms')
subdir('formats/text')
subdir('formats/hdf5')
subdir('formats/matlab')
subdir('formats/sigmf')
subdir('formats/image')
