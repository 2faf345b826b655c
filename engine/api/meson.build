api_sources = files(
  'query.c', 'blocks.c', 'diagram.c', 'each.c', 'each_ranks.c', 'execution.c', 'fit.c',
  'instance.c', 'graph.c', 'handles.c', 'run.c', 'options.c', 'record.c', 'report_file.c',
  'results.c', 'runner.c', 'search.c', 'settings.c', 'setup.c', 'spare_memory.c', 'summary.c',
  'timeout_reason.c', 'trial.c',
)
