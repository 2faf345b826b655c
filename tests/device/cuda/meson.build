suites += {'name': 'cuda', 'sources': files('../fixture.c', 'test_cuda.c')}
