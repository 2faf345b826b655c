engine_sources += files(
  'calibration.c', 'catalog.c', 'channel.c', 'curve.c', 'encoder.c', 'gather.c', 'history.c',
  'index.c', 'checkpoints.c', 'metadata.c', 'resume.c', 'scale.c', 'scan.c', 'tdms.c', 'thermocouple.c',
  'values.c', 'walk.c', 'waveform.c', 'cache.c', 'writer.c',
)
