# Each suite holds a back end, so that it can add a kind to that one's table of ops.
if have_cpu
  wrapped = []
  foreach function : ['lw_op_descriptor', 'cpu_op_kind', 'lw_backend_load', 'lw_standard_nodes']
    wrapped += '-Wl,--wrap=' + function
  endforeach
  foreach device, sources : {'cpu': cpu_backend_sources, 'test': test_backend_sources}
    suites += {
      'name': 'outputs-' + device,
      'sources': sources + files('sort.c', 'test_outputs.c', '../../plan/fixture.c'),
      'c_args': ['-DBACKEND="@0@"'.format(device)],
      'dependencies': [cpu_work_dep, op_cases_dep, declare_dependency(link_args: wrapped)],
    }
  endforeach
endif
