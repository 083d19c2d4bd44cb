baseline = get_option('baseline')
host_environment = {
  'PMUCHECK_REPORT_DIR': meson.project_build_root(),
  'PMUCHECK_REQUIRE': get_option('require'),
  'PMUCHECK_BASELINE': baseline == '' ? '' : meson.project_source_root() / baseline,
}
host_program_folder = get_option('libexecdir') / 'pmucheck'
prefix_from_there = '$ORIGIN'
foreach _ : host_program_folder.split('/')
  prefix_from_there = prefix_from_there / '..'
endforeach
host_program = {
  'dependencies': host_test,
  'link_args': program_link_args,
  'install': true,
  'install_dir': host_program_folder,
  # The lab copies a binary away from its folder before it looks for the libraries.
  'build_rpath': meson.project_build_root() / 'fixtures',
  'install_rpath': prefix_from_there / host_test_folder,
}
# The runner has its own deadlines, and probes must not compete for counters.
host_run = {'suite': 'host', 'env': host_environment, 'is_parallel': false, 'timeout': 0}

host_programs = []
foreach id : probe_ids
  host_programs += executable(id, 'probe.cpp', cpp_args: '-DPROBE_ID="@0@"'.format(id), kwargs: host_program)
  test(id, host_programs[-1], kwargs: host_run)
endforeach

host_programs += executable('verdict', 'verdict.cpp', kwargs: host_program)
test('verdict', host_programs[-1], priority: -1, verbose: true, kwargs: host_run)
