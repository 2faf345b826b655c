# For test_ranks.py.
if mpi_dep.found()
  executable('mpi_host', 'mpi_host.c', dependencies: [labwire_dep, mpi_dep])
endif

# For test_several.py.
executable('labwire_several', 'several.c', command_sources, dependencies: public_dep)
