# Recipes to copy and adapt. Installing them starts nothing.
foreach engine : ['ansible', 'kubernetes', 'slurm', 'systemd']
  install_subdir(engine, install_dir: get_option('datadir') / 'pmucheck' / 'deploy')
endforeach
