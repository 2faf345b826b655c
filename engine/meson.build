engine_includes = include_directories('.', '../include')

# Modules share the engine's private structs, so the library loads only those of its own release.
release = 0
foreach part : meson.project_version().split('.')
  release = 1000 * release + part.to_int()
endforeach
release_args = ['-DLW_RELEASE=@0@'.format(release)]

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
    'common', common_sources, c_args: common_args + release_args, dependencies: os_dep,
  ),
  compile_args: release_args,
  include_directories: engine_includes,
  dependencies: os_dep,
)

engine_sources = []
engine_deps = [common_dep, dependency('yaml-0.1'), dependency('jansson'), dependency('dl')]
modules = []
format_modules = [] # each is {'name': …, 'sources': …, 'dependencies': …}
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
  link_with: static_library('engine', engine_sources, dependencies: engine_deps),
  dependencies: engine_deps,
)

# A format module takes from the engine's archive only the objects that it calls.
format_module_dep = declare_dependency(
  link_whole: static_library('module_entry', 'io/formats/module_entry.c', c_args: release_args),
  dependencies: engine_dep,
)
format_module_targets = {}
foreach format : format_modules
  module = shared_module(
    'labwire-' + format['name'], format['sources'],
    name_prefix: '',
    dependencies: [format_module_dep, format['dependencies']],
    install: true,
    install_dir: module_dir,
  )
  modules += module
  format_module_targets += {format['name']: module}
endforeach
