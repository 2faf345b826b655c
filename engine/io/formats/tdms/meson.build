engine_sources += files(
  'calibration.c', 'catalog.c', 'channel.c', 'curve.c', 'encoder.c', 'gather.c', 'history.c',
  'index.c', 'marks.c', 'metadata.c', 'resume.c', 'scale.c', 'scan.c', 'tdms.c', 'thermocouple.c',
  'values.c', 'walk.c', 'waveform.c', 'window.c', 'writer.c',
)
