node_sources += files(
  'axis.c', 'backup.c', 'colours.c', 'coordinates.c', 'frame.c', 'grid.c', 'history.c', 'image.c', 'input.c',
  'keys.c', 'label.c', 'legend.c', 'lines.c', 'loop_time.c', 'pauses.c', 'picture.c', 'plot.c',
  'ruler.c', 'scale.c', 'scene.c', 'sink.c', 'svg.c', 'units.c', 'wording.c',
)

cairo_dep = dependency('cairo', required: get_option('cairo'), include_type: 'system')
if cairo_dep.found()
  node_sources += files('cairo.c')
  node_args += '-DLW_HAVE_CAIRO'
  node_deps += cairo_dep
endif
