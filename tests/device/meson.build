# Stands in for liblabwire. It is copied into other layouts, to see where it finds modules.
module_probe = shared_module(
  'module_probe', 'module_probe.c', dependencies: engine_dep, build_by_default: false,
)

suites += {
  'name': 'device',
  'sources': files(
    'choice.c', 'fixture.c', 'relay.c', 'strictness.c', 'test_device.c', 'validation.c', 'wrappers.c',
  ),
  'c_args': [
    '-DHAVE_CPU=@0@'.format(have_cpu.to_int()),
    '-DPROBE="@0@"'.format(module_probe.full_path()),
    '-DCPU_MODULE="@0@"'.format(meson.project_build_root() / 'engine/device/cpu/labwire-cpu.so'),
  ],
  'depends': [module_probe],
}
suites += {'name': 'doubles', 'sources': files('opencl/test_doubles.c')}
