suites += {'name': 'check', 'sources': files('test_check.c', 'fixture.c')}
suites += {'name': 'plan', 'sources': files('test_plan.c', 'fixture.c')}
