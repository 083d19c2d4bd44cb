executable('timer_cost', 'timer_cost.cpp', dependencies: probes, build_by_default: false)
