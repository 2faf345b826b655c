node_sources += files('args.c', 'kernel.c', 'source.c')
