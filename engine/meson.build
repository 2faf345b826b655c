engine_includes = include_directories('.', '../include')

# The rooms that back-end modules link too.
common_sources = []
common_args = []
subdir('os')
subdir('base')
subdir('formula')
subdir('op')
subdir('eval')
subdir('codegen')
common_dep = declare_dependency(
  link_with: static_library(
    'common', common_sources, c_args: common_args, dependencies: system_deps,
  ),
  include_directories: engine_includes,
  dependencies: system_deps,
)

engine_sources = []
engine_args = []
engine_deps = [common_dep, dependency('yaml-0.1'), dependency('jansson'), dependency('dl')]
modules = []
subdir('node')
subdir('device')
subdir('graph')
subdir('check')
subdir('plan')
subdir('run')
subdir('mpi')
subdir('io')
subdir('plot')
subdir('export')
subdir('api')
engine_dep = declare_dependency(
  link_with: static_library(
    'engine', engine_sources, c_args: engine_args, dependencies: engine_deps,
  ),
  dependencies: engine_deps,
)
