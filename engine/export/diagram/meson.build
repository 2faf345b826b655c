engine_sources += files(
  'arrange.c', 'block_label.c', 'caption.c', 'dot.c', 'draw.c', 'graphviz.c', 'legend.c', 'links.c', 'markup.c',
  'outcome.c', 'output.c', 'problems.c', 'sheet.c', 'style.c', 'tunnels.c',
)
