node_sources += files(
  'axes.c', 'concat.c', 'convert.c', 'frame.c', 'label.c', 'pad.c', 'reduce.c', 'resample.c',
  'reshape.c', 'shift.c', 'slice.c', 'transpose.c',
)
