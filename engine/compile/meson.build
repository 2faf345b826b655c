engine_sources += files(
  'batch.c', 'bind.c', 'check.c', 'closing.c', 'cycle.c', 'decode.c', 'deferral.c', 'draft.c',
  'expand.c', 'files.c', 'fuse.c', 'fuse_fft.c', 'group.c', 'hoist.c', 'infer.c', 'lower.c',
  'partners.c', 'place.c', 'plan.c', 'precedence.c', 'prune.c', 'reach.c', 'regroup.c', 'reindex.c',
  'relations.c', 'releases.c', 'schedule.c', 'scope.c', 'share.c', 'tails.c', 'wires.c', 'writes.c',
)
