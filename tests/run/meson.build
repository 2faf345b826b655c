wrapped = []
foreach function : [
  'malloc', 'calloc', 'realloc', 'posix_memalign', 'strdup', 'open_memstream', 'pthread_create',
  'open64', 'pread64', 'pwrite64', 'ftruncate64', 'fsync', 'linkat', 'rename', 'renameat2',
]
  wrapped += '-Wl,--wrap=' + function
endforeach

suites += {
  'name': 'faults',
  'sources': files('test_faults.c', 'fault_trial.c', 'mishaps.c'),
  'dependencies': declare_dependency(link_args: wrapped),
}
suites += {'name': 'unattended', 'sources': files('test_unattended.c')}
suites += {'name': 'port', 'sources': files('test_port.c', '../device/fixture.c')}
