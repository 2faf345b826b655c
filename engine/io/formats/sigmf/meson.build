engine_sources += files('captures.c', 'editor.c', 'metadata.c', 'reader.c', 'sigmf.c', 'writer.c')
