engine_sources += files('infer.c', 'type.c')
