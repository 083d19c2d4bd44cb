gmock = dependency('gmock', include_type: 'system')

subdir('host')
subdir('self')
subdir('readers')
subdir('bench')
subdir('fuzz')

# A plain `meson test` qualifies the host. The other suites test the product, and run when named.
add_test_setup('host', exclude_suites: ['self', 'readers', 'install'], is_default: true)
