engine_sources += files('front.c', 'run.c')
