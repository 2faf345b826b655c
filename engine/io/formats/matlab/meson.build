engine_sources += files('matlab.c')

matio_dep = dependency('matio', include_type: 'system', required: get_option('mat'))
mat_zlib_dep = dependency('zlib', required: get_option('mat'))
if matio_dep.found() and mat_zlib_dep.found()
  format_modules += {
    'name': 'mat',
    'sources': files('bounds.c', 'reader.c', 'variables.c'),
    'dependencies': [matio_dep, mat_zlib_dep],
  }
endif
