node_sources += files(
  'constant.c', 'formula.c', 'magnitude.c', 'simulate.c', 'spectrum.c', 'taper.c', 'window.c',
)
