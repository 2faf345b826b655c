mpi_dep = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
if mpi_dep.found()
  modules += shared_module(
    'labwire-mpi', files('transport.c'),
    name_prefix: '', dependencies: [common_dep, mpi_dep], install: true, install_dir: module_dir,
  )
endif
