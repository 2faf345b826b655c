common_sources += files('arithmetic.c', 'expr.c', 'literal.c', 'syntax.c')
