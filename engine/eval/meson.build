common_sources += files(
  'evaluate.c', 'fold.c', 'hoist.c', 'loops_argmax.c', 'loops_cast.c', 'loops_complex.c',
  'loops_copy.c', 'loops_integer.c', 'loops_operators.c', 'loops_real.c', 'masks.c', 'shortcuts.c',
  'steps.c', 'tile.c', 'tiling.c',
)

# For the evaluator's loops: vectorise branches and square roots too, and let a register
# or an output in place hold one type after another.
common_args += ['-fno-math-errno', '-fno-trapping-math', '-fno-strict-aliasing']

# A fused multiply-add would make results depend on the processor.
common_args += '-ffp-contract=off'
