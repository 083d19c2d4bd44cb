self_test_sources += files('identify_test.cpp')
