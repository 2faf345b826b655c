engine_sources += files(
  'calculate.c', 'controls.c', 'document.c', 'file.c', 'graph.c', 'literal_array.c',
  'load.c', 'nodes.c', 'params.c', 'reader.c', 'subgraph.c', 'substitute.c',
  'vocabulary.c', 'wires.c', 'yaml_errors.c',
)
