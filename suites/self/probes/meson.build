# The runner takes over signals and children, so its tests have a process of their own.
probe_tests = executable('probe_tests',
  'judge_test.cpp',
  'rules_test.cpp',
  'runner_test.cpp',
  kwargs: self_test_program)
test('probes', probe_tests, suite: 'self', timeout: 120)

# Small, so that the arm64 one is cheap to build and to run in the lab.
workload_tests = executable('workload_tests', 'workload_test.cpp',
  link_with: workloads_library,
  include_directories: root,
  dependencies: dependency('gtest', main: true, include_type: 'system'),
  override_options: ['optimization=0'])
test('workloads', workload_tests, suite: 'self', timeout: 120)
