node_sources = files(
  'control/accumulate.c', 'control/clear_error.c', 'control/fail.c', 'control/feedback.c',
  'control/loop.c', 'control/select.c',
  'fft/fft.c', 'fft/transform.c',
  'registry.c',
  'resource/allocate.c', 'resource/init_device.c', 'resource/init_library.c',
  'resource/release.c', 'resource/transfer.c',
)
node_args = []
node_deps = [engine_dep]
subdir('array')
subdir('signal')
subdir('blas')
subdir('kernel')
subdir('subgraph')
subdir('data')

nodes_dep = declare_dependency(
  link_with: static_library(
    'nodes', node_sources,
    c_args: node_args, include_directories: include_directories('..'), dependencies: node_deps,
  ),
  include_directories: include_directories('..'),
  dependencies: node_deps,
)
