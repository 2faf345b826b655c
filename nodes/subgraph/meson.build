node_sources += files('connectors.c', 'subgraph.c')
