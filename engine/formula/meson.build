common_sources += files(
  'arithmetic.c', 'expr.c', 'functions.c', 'literal.c', 'operation.c', 'operators.c',
  'promotion.c', 'syntax.c', 'typing.c',
)
