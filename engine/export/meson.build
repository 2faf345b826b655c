engine_sources += files(
  'catalogue.c', 'controls.c', 'entry.c', 'expand.c', 'explain.c', 'inlining.c', 'schema.c',
  'schema_values.c', 'values.c',
)
engine_sources += files('device_info.c', 'file_info.c', 'json.c', 'type_help.c')
subdir('diagram')
