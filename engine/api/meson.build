api_sources = files(
  'authoring.c', 'blocks.c', 'diagram.c', 'each.c', 'each_ranks.c', 'execution.c', 'fit.c',
  'front.c', 'graph.c', 'handles.c', 'lifecycle.c', 'options.c', 'record.c', 'report_file.c',
  'results.c', 'runner.c', 'search.c', 'settings.c', 'setup.c', 'spare_memory.c', 'summary.c',
  'timeout_reason.c', 'trial.c',
)
