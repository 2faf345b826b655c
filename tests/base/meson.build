suites += {'name': 'base', 'sources': files('test_base.c')}
