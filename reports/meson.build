reports_library = static_library('reports',
  'cpu_set.cpp',
  'fmt_instance.cpp',
  'host.cpp',
  'remedies.cpp',
  'report.cpp',
  'report_json.cpp',
  'rules.cpp',
  'text_utils.cpp',
  'uses.cpp',
  'formats/formats.cpp',
  'formats/text.cpp',
  cpp_pch: 'pch/common.h',
  include_directories: root,
  dependencies: [fmt, json])
reports = declare_dependency(link_with: reports_library, include_directories: root, dependencies: [fmt, json])

configure_file(input: 'version.h.in', output: 'version.h', configuration: {'version': meson.project_version()})
install_data('schema.json', install_dir: get_option('datadir') / 'pmucheck')
