common_sources += files('expr.c')
