common_sources += files(
  'cast.c', 'dialect.c', 'expression.c', 'fold.c', 'functions.c', 'hermitian.c', 'layout.c',
  'map.c', 'needs.c', 'operators.c', 'source.c', 'split.c', 'writer.c',
)
