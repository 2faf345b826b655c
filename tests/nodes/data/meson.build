suites += {
  'name': 'data',
  'sources': files('test_data.c', 'fixture.c', 'npy.c', 'pipe.c', 'sink.c', 'source.c'),
}
suites += {'name': 'wav', 'sources': files('test_wav.c', 'fixture.c')}
