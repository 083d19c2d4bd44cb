project('pmucheck', 'cpp',
        version: '0.1.0',
        meson_version: '>= 1.0',
        # A unity build instantiates the JSON library a few times, not once for each file.
        default_options: ['cpp_std=c++20', 'warning_level=2', 'optimization=2', 'debug=false',
                          'unity=on', 'unity_size=24'])

cpp = meson.get_compiler('cpp')
fs = import('fs')
if host_machine.system() != 'linux' or host_machine.cpu_family() not in ['x86_64', 'aarch64']
  error('pmucheck runs on x86-64 and arm64 Linux')
endif

# Designated initialisers leave members at their defaults on purpose.
add_project_arguments('-Wno-missing-field-initializers', '-Wshadow', '-ffunction-sections', language: 'cpp')
if cpp.get_id() == 'clang'
  # It warns about libstdc++ 12's own stable_sort.
  add_project_arguments('-Wno-deprecated-declarations', language: 'cpp')
endif
# Binding at start-up keeps the dynamic linker out of measured code.
add_project_link_arguments('-Wl,--gc-sections', '-Wl,-z,now', language: 'cpp')
program_link_args = get_option('static') ? ['-static'] : []

root = include_directories('.')
# Debian ships no libfmt.a, and the shared library would bring libstdc++'s slow start-up back.
fmt = declare_dependency(compile_args: '-DFMT_HEADER_ONLY',
                         dependencies: dependency('fmt', include_type: 'system').partial_dependency(includes: true))
json = dependency('nlohmann_json', include_type: 'system')
threads = dependency('threads')

# Each folder depends only on those before it.
subdir('reports')
subdir('probes')
subdir('fixtures')
subdir('tools')
subdir('suites')
