command_sources += files('identify.cpp')
