engine_sources += files(
  'cache.c', 'calibration.c', 'catalog.c', 'channel.c', 'checkpoints.c', 'curve.c', 'encoder.c',
  'gather.c', 'history.c', 'index.c', 'metadata.c', 'resume.c', 'scale.c', 'scan.c', 'tdms.c',
  'thermocouple.c', 'values.c', 'walk.c', 'waveform.c', 'writer.c',
)
