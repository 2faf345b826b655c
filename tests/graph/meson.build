foreach topic : ['controls', 'limits', 'nodes', 'params', 'yaml']
  suites += {'name': 'graph-' + topic, 'sources': files('test_' + topic + '.c', 'loading.c')}
endforeach
