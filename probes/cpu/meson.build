cpu_sources = files('cpuid.cpp', 'identity.cpp', 'microarchitecture.cpp', 'table.cpp')
