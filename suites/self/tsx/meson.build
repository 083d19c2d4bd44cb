self_test_sources += files('tsx_test.cpp')
