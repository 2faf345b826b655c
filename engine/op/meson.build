common_sources += files(
  'blas.c', 'clone.c', 'device_spec.c', 'map.c', 'op.c', 'terms.c', 'validate.c', 'view.c',
)
