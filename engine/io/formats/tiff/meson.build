# Before 4.5, messages could only be caught for the whole process.
tiff_dep = dependency('libtiff-4', version: '>= 4.5', required: get_option('tiff'))
expat_dep = dependency('expat', required: get_option('tiff'))
if tiff_dep.found() and expat_dep.found()
  format_modules += {
    'name': 'tiff',
    'sources': files(
      'calibration.c', 'directory.c', 'handle.c', 'images.c', 'ome.c', 'ome_xml.c', 'page.c',
      'stack.c', 'tiff.c', 'writer.c',
    ),
    'dependencies': [tiff_dep, expat_dep],
  }
endif
