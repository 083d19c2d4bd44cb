command_sources = files('catalogues.cpp', 'preflight.cpp', 'qualify.cpp')
subdir('stored')
subdir('identify')
subdir('tsx')

commands_library = static_library('commands', command_sources, dependencies: fixtures)
commands = declare_dependency(link_with: commands_library, dependencies: fixtures)

# CLI11 is most of the compile time of a build and little of a run, so it is only lightly optimised.
# It must not use fmt, or the linker would take this slow copy for the whole program.
command_line_library = static_library('command_line', 'command_line.cpp',
  dependencies: [commands, dependency('CLI11', include_type: 'system')],
  override_options: ['optimization=g'])

# Loading libraries and relocating libpfm4's tables would be most of a first answer, and of each probe's fork.
pmucheck = executable('pmucheck', 'main.cpp',
  link_with: command_line_library,
  dependencies: commands,
  link_args: program_link_args + ['-no-pie', '-static-libstdc++', '-static-libgcc', '-l:libpfm.a'],
  install: true)

subdir('install')
subdir('deploy')
