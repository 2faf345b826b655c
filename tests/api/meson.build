foreach device : ['cpu', 'test', 'cuda', 'opencl']
  suites += {
    'name': 'blocks-' + device,
    'sources': files('test_blocks.c', 'hosting.c', '../device/fixture.c'),
    'c_args': ['-DDEVICE="@0@"'.format(device)],
    'env': device == 'opencl' ? {'LABWIRE_SUITE_IS_SLOW': '1'} : {},
  }
endforeach

foreach name : ['calls', 'queries', 'threads']
  suites += {
    'name': 'library-' + name,
    'sources': files('test_@0@.c'.format(name), 'hosting.c'),
    'c_args': ['-DDEVICE="test"'],
  }
endforeach
