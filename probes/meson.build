subdir('timer')
subdir('cpu')

probes_library = static_library('probes',
  cpu_sources,
  'host/affinity.cpp',
  'host/files.cpp',
  'host/process.cpp',
  'host/signals.cpp',
  'probe.cpp',
  dependencies: [reports, timer, threads])
probes = declare_dependency(link_with: probes_library, dependencies: [reports, timer, threads])
