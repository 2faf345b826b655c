fuzz_sources = files('mat_seeds.c', 'seeds.c', 'targets.c', 'tdms_seeds.c')
fuzz_dep = declare_dependency(
  compile_args: mat_zlib_dep.found() ? '-DHAVE_ZLIB' : [], dependencies: mat_zlib_dep,
)
suites += {'name': 'fuzz', 'sources': fuzz_sources + files('test_fuzz.c'), 'dependencies': fuzz_dep}

fuzzed_modules = []
foreach name, module : format_module_targets
  fuzzed_modules += module
endforeach

# tools/fuzz builds this one, with clang.
executable(
  'fuzzer', fuzz_sources, 'libfuzzer.c',
  c_args: '-DMODULE_PATH="@0@"'.format(module_env['LABWIRE_MODULE_PATH']),
  dependencies: [public_dep, fuzz_dep],
  link_depends: fuzzed_modules,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
