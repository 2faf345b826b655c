engine_sources += files(
  'check.c', 'closing.c', 'cycle.c', 'decode.c', 'expand.c', 'files.c', 'infer.c', 'lower.c', 'place.c',
  'plan.c', 'precedence.c', 'relations.c', 'releases.c', 'schedule.c', 'scope.c', 'share.c',
  'partners.c', 'tails.c', 'wires.c', 'writes.c',
  'batch.c', 'deferral.c', 'draft.c', 'fuse.c', 'fuse_fft.c', 'group.c', 'hoist.c', 'prune.c', 'reach.c', 'regroup.c', 'reindex.c',
  'bind.c',
)
