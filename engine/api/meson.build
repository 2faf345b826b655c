api_sources = files(
  'blocks.c', 'each.c', 'each_ranks.c', 'fit.c', 'handles.c', 'instance.c', 'messages.c',
  'options.c', 'query.c', 'record.c', 'report_file.c', 'results.c', 'run.c', 'run_object.c',
  'search.c', 'summary.c', 'text.c', 'timeout_reason.c',
)
