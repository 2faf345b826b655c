suites += [
  {'name': 'formula-literal', 'sources': files('test_literal.c')},
  {'name': 'formula-syntax', 'sources': files('test_syntax.c')},
  {'name': 'formula-typing', 'sources': files('test_typing.c')},
]
