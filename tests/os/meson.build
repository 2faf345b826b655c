suites += {'name': 'cgroup', 'sources': files('test_cgroup.c')}
suites += {'name': 'os', 'sources': files('test_os.c')}
