install_data(
  'make_signals.py', 'multichannel_fft.yaml', 'short_fft.yaml',
  install_dir: get_option('datadir') / 'labwire' / 'graphs',
)
