#include <cmath>

#include "pmucheck/timer/calibration.h"
#include "pmucheck/timer/reads.h"
#include "probes/common/timer_facts.h"
#include "probes/cpu/cpuid.h"
#include "probes/host/affinity.h"
#include "probes/host/files.h"
#include "probes/perf/ring.h"
#include "probes/probe.h"
#include "reports/text_utils.h"

namespace pmucheck::probes::timer_frequency {

struct Source {
  std::string name;
  double hz = 0;
  bool claims_timer = false;  ///< It states the timer's own rate, rather than a core clock that may match.
};
PMUCHECK_JSON(Source, name, hz, claims_timer)

struct Evidence {
  std::optional<double> calibrated_hz;
  double error_bound_ppm = 0;
  std::vector<Source> sources;
};
PMUCHECK_JSON(Evidence, calibrated_hz, error_bound_ppm, sources)

double leading_number(std::string_view text) { return std::strtod(std::string(text).c_str(), nullptr); }

/// The kernel's own figure. It is given only with a native, stable scheduler clock.
double perf_page_hz() {
  if (perf_call_is_fatal()) return 0;
  try {
    const Counter counter(software_event(PERF_COUNT_SW_DUMMY, "dummy"));
    const Ring ring(counter, 0);
    const perf_event_mmap_page& page = *ring.page();
    return page.cap_user_time && page.time_mult != 0 ? std::ldexp(1e9, page.time_shift) / page.time_mult : 0;
  } catch (const Obstacle&) {
    return 0;
  }
}

std::vector<Source> stated_frequencies([[maybe_unused]] const Host& host) {
  const auto kilohertz_in = [](const char* path) {
    return 1e3 * static_cast<double>(read_host_number(path).value_or(0));
  };
  std::vector<Source> sources{{"perf mmap page", perf_page_hz(), true},
                              {"tsc_freq_khz", kilohertz_in(kTscKilohertzFile), true}};
#if defined(__x86_64__)
  const LiveCpuid cpuid;
  const CpuidRegisters crystal = cpuid.leaf(0x15);
  const double crystal_hz =
      crystal.eax == 0 ? 0 : static_cast<double>(crystal.ecx) * crystal.ebx / crystal.eax;
  const auto stated_hz = static_cast<double>(stated_tsc_hz(cpuid).value_or(0));
  const std::string cpuinfo = read_host_file("/proc/cpuinfo").value_or("");
  const size_t at = host.cpu.find('@');
  sources.insert(
      sources.end(),
      {{"CPUID 0x15", crystal_hz, true},
       {"hypervisor's CPUID leaf", std::abs(stated_hz - crystal_hz) < 1 ? 0 : stated_hz, true},
       {"CPUID 0x16", 1e6 * (cpuid.leaf(0x16).eax & 0xffff)},
       {"brand string", at == std::string::npos ? 0 : 1e9 * leading_number(host.cpu.substr(at + 1))},
       {"cpuinfo MHz", 1e6 * leading_number(field_of(cpuinfo, "cpu MHz").value_or(""))},
       {"cpuinfo bogomips", 0.5e6 * leading_number(field_of(cpuinfo, "bogomips").value_or(""))},
       {"cpuinfo_max_freq", kilohertz_in(kMaxKilohertzFile)}});
#else
  sources.push_back({"CNTFRQ_EL0", static_cast<double>(timer::read_cntfrq_hz()), true});
#endif
  std::erase_if(sources, [](const Source& source) { return !std::isnormal(source.hz); });
  return sources;
}

Evidence measure(const Context& context) {
  Evidence evidence{.sources = stated_frequencies(context.host)};
  const ScopedAffinity pinned({context.cpu});
  if (const auto calibration = timer::calibrate()) {
    evidence.calibrated_hz = calibration->hz;
    // A clock that moves only with the scheduler's tick is that much less certain at each end.
    timespec resolution{};
    clock_getres(CLOCK_MONOTONIC_RAW, &resolution);
    evidence.error_bound_ppm =
        calibration->error_ppm +
        1e6 * static_cast<double>(resolution.tv_nsec) / static_cast<double>(calibration->interval.count());
  }
  return evidence;
}

Finding judge(const Evidence& evidence, const Host& host) {
  const double uncertainty = evidence.error_bound_ppm / 1e6;
  if (!evidence.calibrated_hz || uncertainty > kFrequencyTolerance)
    return inconclusive("too_noisy",
                        "The kernel's clock is too coarse or too disturbed to calibrate against.");
  const double hz = *evidence.calibrated_hz;
  const auto clocksource = host.settings.find("clocksource");
  const bool independent =
      clocksource != host.settings.end() && !is_driven_by_cycle_timer(clocksource->second);
  std::string summary =
      fmt::format("Calibrated at {:.3f} MHz, within {:.2g} ppm of a clock that {} the timer.", hz / 1e6,
                  evidence.error_bound_ppm, independent ? "is independent of" : "may lean on");
  std::vector<std::string> errors;
  bool conflict = false;
  for (const Source& source : evidence.sources) {
    const double error = source.hz / hz - 1;
    const bool far = std::abs(error) > kFrequencyTolerance + uncertainty;
    conflict = conflict || (far && source.claims_timer);
    errors.push_back(far ? fmt::format("{} {:+.1f}%", source.name, 100 * error)
                         : fmt::format("{} {:+.0f} ppm", source.name, 1e6 * error));
  }
  if (!errors.empty()) summary += fmt::format(" Other sources: {}.", fmt::join(errors, ", "));
  Finding finding = conflict ? fail("tsc_frequency_conflict", summary) : pass(summary);
  finding.headline = fmt::format("{:.3f} MHz", hz / 1e6);
  finding.figures["frequency_hz"] = {std::round(hz), std::round(hz * uncertainty), Gate::drift};
  return finding;
}

extern const Probe declaration{
    .id = "timer_frequency",
    .question = "What is the timer's frequency, and which sources state it rightly?",
    .how =
        "Calibrates against CLOCK_MONOTONIC_RAW for 5 ms, from the undisturbed of 64 brackets at each end, "
        "and gives each source's error. One that states the timer's own rate (CPUID 0x15, the hypervisor, "
        "the perf page, CNTFRQ_EL0) must be within 1%. Core clocks, such as the brand string's, are only "
        "reported.",
    .decides = Uses::timing,
    .needs = "timer_read",
    .scope = Scope::once,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::timer_frequency
