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
