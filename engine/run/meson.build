engine_sources += files(
  'closing.c', 'compute.c', 'connector.c', 'exchange.c', 'executor.c', 'feed.c', 'ledger.c', 'machine.c', 'perform.c',
  'pipeline.c', 'report.c', 'run.c', 'salvage.c', 'starvation.c', 'streams.c', 'turn.c',
  'commit.c', 'issue.c', 'put_off.c', 'rehearsal.c', 'replay.c', 'stopwatch.c', 'timing.c', 'trace.c',
)
