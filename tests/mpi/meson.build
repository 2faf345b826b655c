# For test_ranks.py.
if mpi_dep.found()
  executable('mpi_host', 'mpi_host.c', dependencies: [labwire_dep, mpi_dep])
endif
