self_test_sources += files('qualify_test.cpp')
self_test_depends += [executable('confine', 'confine.cpp'), host_programs]
