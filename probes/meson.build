subdir('timer')
subdir('cpu')

probe_ids = []
probe_sources = []
foreach line : fs.read('catalogue.def').split('\n')
  if line.startswith('PROBE(')
    id = line.substring(6, -1)
    probe_ids += id
    probe_sources += files(id + '.cpp')
  endif
endforeach

# libpfm4 has no pkg-config file.
pfm = cpp.find_library('pfm', has_headers: 'perfmon/pfmlib_perf_event.h',
                       kwargs: get_option('static') and not meson.is_cross_build() ? {'static': true} : {})

workloads_library = static_library('workloads', 'workloads' / host_machine.cpu_family() + '.S',
  include_directories: root,
  override_options: ['unity=off'])

probes_library = static_library('probes',
  cpu_sources,
  'host/affinity.cpp',
  'host/capabilities.cpp',
  'host/files.cpp',
  'host/machine.cpp',
  'host/platform.cpp',
  'host/process.cpp',
  'host/signals.cpp',
  'perf/counter.cpp',
  'perf/events.cpp',
  'perf/group.cpp',
  'perf/libpfm.cpp',
  'perf/ring.cpp',
  'common/disturbances.cpp',
  'common/histogram.cpp',
  'common/known_loop.cpp',
  'common/overflow.cpp',
  'common/ticks.cpp',
  'catalogue.cpp',
  'probe.cpp',
  probe_sources,
  link_whole: workloads_library,
  dependencies: [reports, timer, threads])
probes = declare_dependency(link_with: probes_library, dependencies: [reports, timer, threads, pfm])
