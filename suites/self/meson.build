self_test_program = {
  'cpp_args': ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
               '-DBUILD_ROOT="@0@"'.format(meson.project_build_root())],
  'dependencies': [commands, gtest, gmock],
  'override_options': ['optimization=0'],
}
self_test_program += {
  'link_with': static_library('self_test_support', 'support/command.cpp', 'support/main.cpp',
                              kwargs: self_test_program),
}

self_test_sources = []
self_test_depends = [pmucheck]
subdir('command')
subdir('cpu')
subdir('probes')
subdir('reports')
subdir('timer')
subdir('tsx')

self_tests = executable('self_tests', self_test_sources, kwargs: self_test_program)
test('self', self_tests, suite: 'self', depends: self_test_depends, timeout: 600)
