self_test_sources += files('timer_test.cpp')

if not meson.is_cross_build()
  # A program needs the same instrumentation as the library that it links.
  example_compiler = cpp.cmd_array()
  if get_option('b_sanitize') != 'none'
    example_compiler += '-fsanitize=' + get_option('b_sanitize')
  endif
  if get_option('b_coverage')
    example_compiler += '--coverage'
  endif
  test('timer_installed', find_program('installed_example'),
    args: [meson.project_build_root(), example_compiler],
    depends: timer_library,
    suite: 'self',
    timeout: 120)
endif
