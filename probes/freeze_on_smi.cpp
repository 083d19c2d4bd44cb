#include "probes/common/ticks.h"
#include "probes/host/files.h"

namespace pmucheck::probes::freeze_on_smi {

struct Evidence {
  std::optional<int64_t> setting;
  bool firmware_runs_in_ring_3 = false;
};
PMUCHECK_JSON(Evidence, setting, firmware_runs_in_ring_3)

Evidence measure(const Context& context) {
  return {read_host_number(pmu_file(context.core, "freeze_on_smi")),
          tick_design(context)->needs_freeze_on_smi};
}

Finding judge(const Evidence& evidence, const Host&) {
  if (!evidence.setting) return not_applicable("This PMU has no freeze_on_smi switch.");
  if (*evidence.setting != 0) return pass("Counters freeze during firmware interrupts.");
  return evidence.firmware_runs_in_ring_3
             ? warn("freeze_on_smi_off", "freeze_on_smi is 0, and this CPU's firmware may run in user mode.")
             : warn("freeze_on_smi is 0, which is not known to matter before Comet Lake.");
}

extern const Probe declaration{
    .id = "freeze_on_smi",
    .question = "Do counters stop while the firmware runs?",
    .how = "Reads each core PMU's freeze_on_smi, which must be 1 on Comet Lake and later, and on Atoms.",
    .decides = Uses::rr,
    .needs = "tick_event",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::freeze_on_smi
