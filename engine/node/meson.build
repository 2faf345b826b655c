engine_sources += files('builder.c', 'infer.c', 'program.c', 'type.c')
