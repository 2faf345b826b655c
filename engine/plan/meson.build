engine_sources += files(
  'batch.c', 'bind.c', 'decode.c', 'deferral.c', 'draft.c', 'fuse.c', 'fuse_fft.c', 'group.c',
  'hoist.c', 'lower.c', 'place.c', 'plan.c', 'prune.c', 'reach.c', 'regroup.c', 'reindex.c',
  'schedule.c', 'share.c',
)
