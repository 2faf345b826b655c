common_sources += files('dialect.c', 'expression.c', 'hermitian.c', 'layout.c', 'map.c', 'source.c')
