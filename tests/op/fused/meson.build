foreach device : ['cpu', 'test', 'cuda', 'opencl']
  suites += {
    'name': 'fused-' + device,
    'sources': files('test_fused.c'),
    'c_args': ['-DDEVICE="@0@"'.format(device)],
    'dependencies': op_cases_dep,
    'env': device == 'opencl' ? {'LABWIRE_SUITE_IS_SLOW': '1'} : {},
  }
endforeach
