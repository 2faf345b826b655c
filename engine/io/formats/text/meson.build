engine_sources += files(
  'cell.c', 'channels.c', 'clock.c', 'csv.c', 'decimal.cc', 'headings.c', 'lines.c', 'lvm.c',
  'lvm_tags.c', 'lvm_time.c', 'moment.c', 'plain.c', 'rows.c', 'spacing.c', 'sums.c', 'table.c',
  'table_reader.c', 'titles.c', 'trend.c',
)

csv_dep = meson.get_compiler('c').find_library('csv', has_headers: 'csv.h', required: get_option('csv'))
if csv_dep.found()
  format_modules += {
    'name': 'csv',
    'sources': files(
      'axis.c', 'csv_read.c', 'dialect.c', 'header.c', 'quotes.c', 'sample.c', 'settings.c',
    ),
    'dependencies': csv_dep,
  }
endif
