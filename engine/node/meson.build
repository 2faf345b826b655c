engine_sources += files('builder.c', 'infer.c', 'labels.c', 'numbered.c', 'program.c', 'type.c', 'units.c')
