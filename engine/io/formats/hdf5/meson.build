engine_sources += files('signature.c')

hdf5_dep = dependency(
  'hdf5', version: '>= 1.10.5', method: 'pkg-config', include_type: 'system',
  required: get_option('hdf5'),
)
if hdf5_dep.found()
  format_modules += {
    'name': 'hdf5',
    'sources': files(
      'attributes.c', 'coordinates.c', 'datasets.c', 'driver.c', 'heap.c', 'labelling.c',
      'labels.c', 'layout.c', 'library.c', 'matlab.c', 'packing.c', 'reader.c', 'sources.c',
      'table.c', 'types.c', 'unwritten.c', 'writer.c',
    ),
    'dependencies': hdf5_dep,
  }
endif
