subdir('support')

# No test may touch the user's own cache of kernels.
test_env = module_env + {'XDG_CACHE_HOME': meson.project_build_root() / 'cache'}

# Each folder adds {'name': …, 'sources': …} and perhaps 'dependencies', 'c_args', 'env' and
# 'depends'.
suites = []
subdir('os')
subdir('base')
subdir('formula')
subdir('op')
subdir('codegen')
subdir('device')
subdir('device/cuda')
subdir('graph')
subdir('io')
subdir('plan')
subdir('run')
subdir('api')
subdir('mpi')
subdir('fuzz')

# The suites in which threads meet, which CI also runs under ThreadSanitizer.
executor_suites = [
  'base', 'blocks-cpu', 'blocks-test', 'library-calls', 'cpu-work', 'data', 'library-threads', 'ring',
  'state', 'control', 'errors', 'loops', 'random_streams', 'salvage', 'starvation', 'stop',
]

foreach suite : suites
  test(
    suite['name'],
    executable(
      'test_' + suite['name'].underscorify(), suite['sources'],
      c_args: suite.get('c_args', []),
      dependencies: [support_dep, public_dep, suite.get('dependencies', [])],
      build_rpath: cuda_rpath,
      build_by_default: false,
    ),
    env: test_env + suite.get('env', {}),
    depends: modules + suite.get('depends', []),
    suite: suite['name'] in executor_suites ? ['executor'] : [],
    timeout: 600,
  )
endforeach

# These drive the command, and hold its results against NumPy and SciPy.
scripts = run_command('find', '.', '-name', 'test_*.py', check: true).stdout().split()

# The first on the PATH may not be the one that the distribution's packages are for.
runner = find_program('sh')
runner_args = ['-c', 'echo "skipped: no Python has SciPy and pytest"; exit 77']
foreach name : ['python3', '/usr/bin/python3']
  python = find_program(name, required: false)
  probe = [python, '-c', 'import pytest, scipy']
  if python.found() and run_command(probe, check: false).returncode() == 0
    runner = python
    runner_args = ['-B', '-m', 'pytest']
  endif
endforeach

foreach script : scripts
  name = import('fs').stem(script).substring(5)
  test(
    name, runner,
    args: runner_args + files(script),
    env: test_env + {
      'PYTHONPATH': meson.project_source_root() / 'build' / 'python',
      'LABWIRE': labwire.full_path(),
      'BUILD': meson.project_build_root(),
      'PREFIX': get_option('prefix'),
      'LIBDIR': get_option('libdir'),
      'SANITIZE': get_option('b_sanitize'),
    },
    depends: modules + [labwire, acquire, host],
    suite: name in executor_suites ? ['executor'] : [],
    timeout: 900,
  )
endforeach
