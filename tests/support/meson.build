support_dep = declare_dependency(
  link_with: static_library(
    'support', files('main.c', 'random.c', 'scratch.c'),
    include_directories: include_directories('..'),
    dependencies: [check_dep, common_dep],
    build_by_default: false,
  ),
  include_directories: include_directories('..'),
  dependencies: [check_dep, common_dep],
)

if have_opencl and cc.has_header('CL/cl_layer.h')
  modules += shared_module(
    'small_gpu', files('small_gpu.c'),
    name_prefix: '', dependencies: opencl_dep.partial_dependency(compile_args: true),
  )
endif

if cuda_found
  modules += shared_module('other_gpu', files('other_gpu.c'), name_prefix: '', c_args: cuda_args)
endif

modules += shared_module(
  'container', files('container.c'), name_prefix: '', dependencies: dependency('dl'),
)
