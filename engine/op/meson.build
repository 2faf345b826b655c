common_sources += files(
  'device_spec.c', 'op.c', 'terms.c', 'view.c',
)
