suites += {'name': 'check', 'sources': files('test_check.c', 'fixture.c')}
suites += {'name': 'plan', 'sources': files('test_plan.c', 'fixture.c', 'listing.c')}
suites += {'name': 'optimise', 'sources': files('test_optimise.c', 'fixture.c', 'listing.c')}
