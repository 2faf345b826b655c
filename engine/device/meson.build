engine_sources += files(
  'backend_module.c', 'bindings.c', 'choose.c', 'device.c', 'device_cache.c',
)

# For programs elsewhere in the build tree.
module_build_path = [
  meson.project_build_root() / 'engine', meson.project_build_root() / 'engine/mpi/module',
]
foreach name : ['cpu', 'test', 'cuda', 'opencl']
  module_build_path += meson.current_build_dir() / name
endforeach
module_env = {'LABWIRE_MODULE_PATH': ':'.join(module_build_path)}

# Each back end adds its module, which the engine finds by this name:
#   modules += shared_module(
#     'labwire-NAME', sources,
#     name_prefix: '', dependencies: [common_dep, ...], install: true, install_dir: module_dir,
#   )
subdir('cpu')
subdir('test')
subdir('cuda')
subdir('opencl')
