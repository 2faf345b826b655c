suites += {'name': 'base', 'sources': files('test_base.c')}
suites += {'name': 'timebase', 'sources': files('test_timebase.c')}
suites += {'name': 'unit', 'sources': files('test_unit.c')}
