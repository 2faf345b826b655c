command_sources = files('arguments.c', 'check.c', 'devices.c', 'main.c', 'run.c')
