# These need the Debian packages listed in the file `packages`.
foreach name : ['ansible', 'browser', 'formats', 'recipes']
  test(name, files(name + '_test.py'), suite: 'readers', timeout: 180, depends: pmucheck,
       env: {'PMUCHECK': pmucheck.full_path(), 'PYTHONDONTWRITEBYTECODE': '1'})
endforeach

test('install', files('install_test'), args: meson.project_source_root(), suite: 'install', timeout: 1500,
     is_parallel: false)
