common_sources += files(
  'cast.c', 'dialect.c', 'emitter.c', 'expression.c', 'fold.c', 'functions.c', 'hermitian.c',
  'layout.c', 'map.c', 'needs.c', 'operators.c', 'source.c', 'split.c', 'stage.c',
  'fft/access.c', 'fft/ends.c', 'fft/kernel.c', 'fft/passes.c', 'fft/plan.c', 'fft/side.c',
)
