suites += {'name': 'faults', 'sources': files('test_faults.c')}
