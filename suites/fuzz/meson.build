# Configure with Clang and -Dcpp_args=-fsanitize=fuzzer-no-link, so that the parsers guide the fuzzers.
if '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
  foreach name : ['cpu_dump_fuzzer', 'report_fuzzer']
    executable(name, name + '.cpp', dependencies: commands, link_args: '-fsanitize=fuzzer')
  endforeach
endif
