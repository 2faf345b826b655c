suites += {
  'name': 'data',
  'sources': files('test_data.c', 'fixture.c', 'npy.c', 'pipe.c', 'sink.c', 'source.c'),
}
suites += {'name': 'wav', 'sources': files('test_wav.c', 'fixture.c')}

if tiff_dep.found() and expat_dep.found()
  suites += {'name': 'bigtiff', 'sources': files('test_bigtiff.c', 'fixture.c')}
endif

# For test_kills.py.
modules += shared_module('killer', files('killer.c'), name_prefix: '', dependencies: dependency('dl'))

# Compiled here without their libraries, these stand in for the formats of the build.
lacking = meson.project_source_root() / 'engine/io/formats'
suites += {
  'name': 'lacking',
  'sources': files(
    'test_modules.c', lacking / 'format.c', lacking / 'hdf5/signature.c', lacking / 'image/missing.c',
    lacking / 'matlab/matlab.c',
  ),
}
