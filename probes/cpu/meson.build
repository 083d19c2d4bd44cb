cpu_sources = files(
  'cpuid.cpp',
  'dump.cpp',
  'identity.cpp',
  'microarchitecture.cpp',
  'survey.cpp',
  'table.cpp')
