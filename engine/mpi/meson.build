engine_sources += files(
  'account.c', 'follower.c', 'leader.c', 'presence.c', 'ranks.c', 'split.c', 'spool.c',
  'team.c', 'values.c',
)

subdir('module')
