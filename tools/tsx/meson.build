command_sources += files('tsx.cpp')
