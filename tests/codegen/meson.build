suites += {'name': 'layout', 'sources': files('test_layout.c')}
if cuda_found
  suites += {'name': 'nvrtc', 'sources': files('test_nvrtc.c'), 'dependencies': nvrtc_dep}
else
  suites += {'name': 'nvrtc', 'sources': files('skip_nvrtc.c')}
endif
