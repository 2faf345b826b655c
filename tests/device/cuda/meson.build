suites += {'name': 'cuda', 'sources': files('test_cuda.c')}
