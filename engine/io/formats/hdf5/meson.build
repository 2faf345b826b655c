engine_sources += files('signature.c')

hdf5_dep = dependency(
  'hdf5', version: '>= 1.10.5', method: 'pkg-config', include_type: 'system',
  required: get_option('hdf5'),
)
if hdf5_dep.found()
  engine_sources += files(
    'attributes.c', 'catalogue.c', 'coordinates.c', 'driver.c', 'heap.c', 'labelling.c', 'labels.c',
    'layout.c', 'library.c', 'matlab.c', 'packing.c', 'reader.c', 'sources.c', 'table.c', 'types.c',
    'unwritten.c', 'writer.c',
  )
  engine_args += '-DLW_HAVE_HDF5'
  engine_deps += hdf5_dep
endif
