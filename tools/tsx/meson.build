command_sources += files(
  'counters.cpp',
  'counts.cpp',
  'events.cpp',
  'plan.cpp',
  'session.cpp',
  'table.cpp',
  'tsx.cpp')
