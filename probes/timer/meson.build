# Other programs link this library, so it depends on nothing but the standard library.
timer_include = include_directories('.')
timer_library = static_library('pmucheck-timer',
  'calibration.cpp',
  'counter_timer.cpp',
  'host.cpp',
  'mapped_counter.cpp',
  include_directories: [timer_include, root],
  install: true)
timer = declare_dependency(link_with: timer_library, include_directories: timer_include)

install_subdir('pmucheck', install_dir: get_option('includedir'), install_tag: 'devel')
install_data('example.cpp',
  install_dir: get_option('datadir') / 'doc' / 'pmucheck',
  rename: 'timer-example.cpp',
  install_tag: 'devel')
import('pkgconfig').generate(timer_library,
  description: 'Timers for short regions of code: the TSC, rdpmc and perf counters (C++20)')
