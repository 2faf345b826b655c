common_sources += files(
  'device_spec.c', 'evaluate.c', 'evaluator_steps.c', 'loops_cast.c', 'loops_copy.c',
  'loops_operators.c', 'tiling.c', 'op.c', 'view.c',
)

# For the evaluator's loops: vectorise those marked, branches and all, and let a register or an
# output in place hold one type after another.
common_args += ['-fopenmp-simd', '-fno-trapping-math', '-fno-strict-aliasing']
