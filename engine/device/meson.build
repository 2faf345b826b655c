# Each back end adds its module, which the engine finds by this name:
#   modules += shared_module(
#     'labwire-NAME', sources,
#     name_prefix: '', dependencies: [common_dep, ...], install: true, install_dir: module_dir,
#   )
module_build_path = []
foreach name : ['cpu', 'test', 'cuda']
  module_build_path += meson.current_build_dir() / name
endforeach
module_env = {'LABWIRE_MODULE_PATH': ':'.join(module_build_path)}

subdir('cuda')
