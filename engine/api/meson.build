engine_sources += files(
  'authoring.c', 'diagram.c', 'each.c', 'each_ranks.c', 'execution.c', 'fit.c', 'front.c', 'options.c', 'record.c',
  'report_file.c', 'runner.c', 'search.c', 'settings.c', 'spare_memory.c', 'summary.c', 'trial.c',
)
