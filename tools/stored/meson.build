command_sources += files('commands.cpp', 'outputs.cpp')
