#pragma once

// Timers for short regions of code, on x86-64 and arm64 Linux.
//
//   TickTimer     wall time, from the TSC or Arm's generic timer; works on every host
//   CycleTimer    the calling thread's core cycles, through rdpmc or read(); needs a PMU
//   CounterTimer  several events at once, likewise

#include "pmucheck/timer/counter_timer.h"
#include "pmucheck/timer/tick_timer.h"
