sndfile_dep = dependency('sndfile', required: get_option('wav'))
if sndfile_dep.found()
  format_modules += {
    'name': 'wav',
    'sources': files('riff.c', 'sound.c', 'wav.c'),
    'dependencies': sndfile_dep,
  }
endif
