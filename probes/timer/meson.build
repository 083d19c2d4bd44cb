timer = declare_dependency()
