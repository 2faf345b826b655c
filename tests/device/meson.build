# Copied into other layouts, to see where it finds modules.
module_probe = executable(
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
    '-DMODULES_FROM_PROGRAM="@0@"'.format(ways['MODULES_FROM_PROGRAM']),
  ],
  'depends': [module_probe],
}
suites += {'name': 'doubles', 'sources': files('opencl/test_doubles.c')}
