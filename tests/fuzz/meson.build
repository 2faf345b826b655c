fuzz_sources = files('mat_seeds.c', 'seeds.c', 'targets.c', 'tdms_seeds.c')
suites += {'name': 'fuzz', 'sources': fuzz_sources + files('test_fuzz.c'), 'c_args': engine_args}

# tools/fuzz builds this one, with clang.
executable(
  'fuzzer', fuzz_sources, 'libfuzzer.c',
  c_args: engine_args,
  dependencies: public_dep,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
