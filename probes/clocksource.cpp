#include <ctime>

#include "probes/common/cost.h"
#include "probes/common/timer_facts.h"
#include "probes/host/files.h"
#include "probes/probe.h"
#include "reports/text_utils.h"

namespace pmucheck::probes::clocksource {

struct Evidence {
  std::string available;
  double clock_gettime_ns = 0;
};
PMUCHECK_JSON(Evidence, available, clock_gettime_ns)

Evidence measure(const Context&) {
  timespec now{};
  return {read_host_file("/sys/devices/system/clocksource/clocksource0/available_clocksource").value_or(""),
          least_cost_ns(20, 50, [&] { clock_gettime(CLOCK_MONOTONIC, &now); })};
}

Finding judge(const Evidence& evidence, const Host& host) {
  const auto setting = host.settings.find("clocksource");
  const std::string current = setting == host.settings.end() ? "hidden" : setting->second;
  const auto summary = fmt::format("The clocksource is {}, and clock_gettime costs {:.0f} ns.", current,
                                   evidence.clock_gettime_ns);
  Finding finding = setting == host.settings.end()      ? warn(summary)
                    : is_driven_by_cycle_timer(current) ? pass(summary)
                                                        : warn("clocksource_demoted", summary);
  if (!finding.causes.empty() && std::ranges::count(split(evidence.available, ' '), "tsc") > 0) {
    finding.advice =
        "The TSC is still on offer. If nothing is wrong with it, as root: echo tsc "
        ">/sys/devices/system/clocksource/clocksource0/current_clocksource";
  }
  finding.figures["clock_gettime_ns"] = gated_cost(evidence.clock_gettime_ns);
  return finding;
}

extern const Probe declaration{
    .id = "clocksource",
    .question = "Does the kernel itself trust the cycle timer, and what does clock_gettime cost?",
    .how =
        "Reads the current clocksource. The TSC, Arm's counter and the hypervisors' clocks built on them are "
        "sound; any other is a demotion.",
    .decides = Uses::timing,
    .needs = "timer_read",
    .scope = Scope::once,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::clocksource
