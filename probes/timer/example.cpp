// Times one loop in nanoseconds and, where the host has counters, in cycles and instructions.
//
//   c++ -std=c++20 -O2 example.cpp $(pkg-config --cflags --libs pmucheck-timer)

#include <pmucheck/timer.h>

#include <iostream>
#include <system_error>

namespace timer = pmucheck::timer;

static void work() {
  for (int round = 0; round < 100'000; ++round) asm volatile("");
}

int main() {
  timer::TickTimer wall;
  wall.start();
  work();
  wall.stop();
  std::cout << wall.elapsed().count() << " ticks, " << wall.elapsed_time().count() << " ns ("
            << wall.clock().description() << ")\n";

  try {
    timer::CounterTimer counters({timer::kCycles, timer::kInstructions});
    counters.start();
    work();
    counters.stop();
    if (const auto counts = counters.elapsed()) {
      std::cout << (*counts)[0] << " cycles, " << (*counts)[1] << " instructions ("
                << (counters.access() == timer::CounterAccess::rdpmc ? "rdpmc" : "read") << ")\n";
    } else {
      std::cout << "no counts: the counters were not running throughout\n";
    }
  } catch (const std::system_error& error) {
    std::cout << "no counts: " << error.what() << "\n";
  }
}
