#include "probes/common/cost.h"
#include "probes/perf/counter.h"
#include "probes/probe.h"

namespace pmucheck::probes::counter_costs {

/// Less of a gain than this is within the noise of the measurement.
constexpr double kWorthwhileGain = 1.5;

struct Evidence {
  double open_ns = 0;
  double switch_ns = 0;
  double read_ns = 0;
  double reprogram_ns = 0;
  double reprogram_beside_idle_ns = 0;
};
PMUCHECK_JSON(Evidence, open_ns, switch_ns, read_ns, reprogram_ns, reprogram_beside_idle_ns)

Evidence measure(const Context& context) {
  const Event event = context.generic(PERF_COUNT_HW_INSTRUCTIONS);
  const auto reprogram = [&] { Counter(event).run([] {}); };
  Evidence evidence{.reprogram_ns = least_cost_ns(4, 1, reprogram)};
  {
    const Counter idle(context.generic(PERF_COUNT_HW_CPU_CYCLES));
    idle.run([&] { evidence.reprogram_beside_idle_ns = least_cost_ns(4, 1, reprogram); });
  }
  const Counter counter(event);
  evidence.open_ns = least_cost_ns(4, 1, [&] { const Counter another(event); });
  evidence.switch_ns = least_cost_ns(4, 4, [&] { counter.run([] {}); });
  counter.run([&] { evidence.read_ns = least_cost_ns(8, 8, [&] { counter.read(); }); });
  return evidence;
}

Finding judge(const Evidence& evidence, const Host&) {
  const double gain = evidence.reprogram_ns / std::max(evidence.reprogram_beside_idle_ns, 1.0);
  Finding finding =
      pass(fmt::format("Opening and closing a counter costs {:.1f} us, switching it on and off {:.1f} us and "
                       "reading it {:.2f} us. Holding an idle cycles counter {}.",
                       evidence.open_ns / 1e3, evidence.switch_ns / 1e3, evidence.read_ns / 1e3,
                       gain >= kWorthwhileGain ? fmt::format("makes reprogramming {:.1f} times cheaper", gain)
                                               : "gains little"));
  finding.figures["open_cost_ns"] = {std::round(evidence.open_ns)};
  finding.figures["switch_cost_ns"] = {std::round(evidence.switch_ns)};
  finding.figures["read_cost_ns"] = gated_cost(evidence.read_ns);
  finding.figures["idle_counter_gain"] = {std::round(gain * 100) / 100};
  return finding;
}

extern const Probe declaration{
    .id = "counter_costs",
    .question = "What do opening, switching and reading a counter cost, and does an idle counter help?",
    .how =
        "Takes the quickest of several batches of each. Reprogramming is timed with and without an idle "
        "cycles counter, which keeps some PMUs from powering down.",
    .informs = Uses::sampling | Uses::rr,
    .needs = "perf_access timer_read",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::counter_costs
