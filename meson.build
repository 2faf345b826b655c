project(
  'labwire', 'c', 'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.63',
  default_options: [
    'c_std=c11', 'cpp_std=c++17', 'warning_level=2', 'buildtype=debugoptimized', 'libdir=lib',
    'pkgconfig.relocatable=true',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-fvisibility=hidden', '-fopenmp-simd',
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
  language: 'c',
)

add_project_arguments('-fvisibility=hidden', language: 'cpp')

# Clang warns of each simd loop that a sanitizer keeps it from vectorising.
if cc.get_id() == 'clang'
  add_project_arguments('-Wno-pass-failed', language: 'c')
endif

system_deps = [dependency('threads'), cc.find_library('m')]
module_dir = get_option('libdir') / 'labwire'
data_dir = get_option('datadir') / 'labwire'
tests_option = get_option('tests').disable_auto_if(meson.is_subproject())

subdir('engine')
subdir('nodes')

api_objects = static_library(
  'api', api_sources,
  c_args: '-DLABWIRE_VERSION="@0@"'.format(meson.project_version()),
  dependencies: nodes_dep,
)
public_dep = declare_dependency(link_with: api_objects, dependencies: nodes_dep)

# The library is at the top of the build folder, from where it finds the modules. A build of it
# alone must make those too.
#
# The soname changes only if a program that was built against it would stop working. It is never
# unloaded, since the libraries behind it keep threads and state.
liblabwire = shared_library(
  'labwire',
  link_whole: api_objects,
  link_args: '-Wl,-z,nodelete',
  link_depends: modules,
  dependencies: nodes_dep,
  version: '1.0.0',
  install: true,
)
install_headers('include/labwire/labwire.h', subdir: 'labwire')
import('pkgconfig').generate(
  liblabwire, name: 'Labwire', filebase: 'labwire', description: 'Dataflow graphs on a GPU',
)
labwire_dep = declare_dependency(link_with: liblabwire, include_directories: 'include')
meson.override_dependency('labwire', labwire_dep)

# The command links the shared library, so it can use nothing of the engine but the public interface.
subdir('tools/labwire')
labwire = executable(
  'labwire', command_sources,
  dependencies: [labwire_dep, os_dep, dependency('jansson')],
  install: true,
  install_rpath: command_rpath,
)
meson.override_find_program('labwire', labwire)

subdir('graphs')

# Laid out as here, so that the links between the pages and the graphs hold.
install_data('README.md', 'CHANGELOG.md', install_dir: data_dir)
install_subdir('docs', install_dir: data_dir)

# The tests run the benchmarks too.
check_dep = dependency('check', required: tests_option)
if check_dep.found() or get_option('benchmarks').disable_auto_if(meson.is_subproject()).allowed()
  subdir('tools/benchmark')
endif
if check_dep.found()
  subdir('tests')
endif
