engine_sources += files('captures.c', 'editor.c', 'metadata.c', 'reader.c', 'writer.c')
