engine_sources += files(
  'check.c', 'cycle.c', 'expand.c', 'files.c', 'infer.c', 'precedence.c', 'relations.c',
  'releases.c', 'scope.c', 'wires.c', 'writes.c',
)
