node_sources = []
node_args = []
node_deps = [engine_dep]
subdir('data')

nodes_dep = declare_dependency(
  link_with: static_library(
    'nodes', node_sources,
    c_args: node_args, include_directories: include_directories('..'), dependencies: node_deps,
  ),
  include_directories: include_directories('..'),
  dependencies: node_deps,
)
