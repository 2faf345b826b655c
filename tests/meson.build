subdir('support')

# Each folder adds {'name': …, 'sources': …} and perhaps 'dependencies', 'c_args', 'env' and
# 'depends'.
suites = []
subdir('base')
subdir('formula')
subdir('op')
subdir('codegen')
subdir('device')
subdir('device/cuda')
subdir('graph')
subdir('nodes/data')

foreach suite : suites
  test(
    suite['name'],
    executable(
      'test_' + suite['name'].underscorify(), suite['sources'],
      c_args: suite.get('c_args', []),
      dependencies: [support_dep, nodes_dep, suite.get('dependencies', [])],
      build_by_default: false,
    ),
    env: module_env + suite.get('env', {}),
    depends: modules + suite.get('depends', []),
    timeout: 600,
  )
endforeach
