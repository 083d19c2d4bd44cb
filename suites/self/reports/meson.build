self_test_sources += files(
  'diff_test.cpp',
  'fleet_test.cpp',
  'input_test.cpp',
  'manual_test.cpp',
  'output_test.cpp')
