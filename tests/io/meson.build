suites += {
  'name': 'data',
  'sources': files('test_data.c', 'fixture.c', 'npy.c', 'pipe.c', 'sink.c', 'source.c'),
}
suites += {'name': 'wav', 'sources': files('test_wav.c', 'fixture.c')}

if tiff_dep.found() and expat_dep.found()
  suites += {
    'name': 'bigtiff',
    'sources': files('test_bigtiff.c', 'fixture.c', '../../engine/io/formats/tiff/directory.c'),
    'dependencies': tiff_dep.partial_dependency(compile_args: true),
  }
endif

# For test_kills.py.
modules += shared_module('killer', files('killer.c'), name_prefix: '', dependencies: dependency('dl'))

# For test_format_modules.py.
modules += shared_module('crasher', files('crasher.c'), name_prefix: '')
modules += shared_module(
  'other_release', files('other_release.c'),
  name_prefix: '', c_args: release_args, include_directories: engine_includes,
)
