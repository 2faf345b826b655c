api_sources = files(
  'blocks.c', 'each.c', 'each_ranks.c', 'fit.c', 'graph.c', 'handles.c', 'instance.c',
  'messages.c', 'options.c', 'query.c', 'record.c', 'report_file.c', 'results.c', 'run.c',
  'search.c', 'summary.c', 'text.c', 'timeout_reason.c',
)
