op_cases_dep = declare_dependency(
  link_with: static_library(
    'op_cases',
    files(
      '../device/fixture.c', '../device/relay.c', 'copy.c', 'element.c', 'fft.c', 'gemm.c', 'map.c',
      'fold.c', 'indices.c', 'map_trial.c', 'operators.c', 'reference.c',
      'queue.c', 'trial.c',
    ),
    dependencies: support_dep,
    build_by_default: false,
  ),
)

foreach device : ['cpu', 'test', 'cuda']
  suites += {
    'name': 'op-' + device,
    'sources': files('test_op.c'),
    'c_args': ['-DDEVICE="@0@"'.format(device)],
    'dependencies': op_cases_dep,
  }
endforeach
