self_test_sources = files('support/command.cpp', 'support/main.cpp')
self_test_depends = [pmucheck]
subdir('cpu')
subdir('reports')
subdir('timer')
subdir('tsx')

self_tests = executable('self_tests', self_test_sources,
  cpp_args: ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
             '-DBUILD_ROOT="@0@"'.format(meson.project_build_root())],
  dependencies: [commands, gtest, gmock],
  override_options: ['optimization=0'])
test('self', self_tests, suite: 'self', depends: self_test_depends, timeout: 300)
