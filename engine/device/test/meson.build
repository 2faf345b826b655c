if have_cpu and tests_option.allowed()
  test_backend_sources = files('backend.c', 'objects.c', 'schedule.c', 'settings.c')
  modules += shared_module(
    'labwire-test', test_backend_sources, name_prefix: '', dependencies: cpu_work_dep,
  )
endif
