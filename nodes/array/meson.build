node_sources += files('convert.c')
