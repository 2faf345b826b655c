common_sources += files('device_spec.c', 'view.c')
