#include "probes/perf/libpfm.h"

#include <perfmon/pfmlib_perf_event.h>

#include <cstdlib>

namespace pmucheck {
namespace {

bool start_libpfm() {
  // Its "perf" PMU reads every tracepoint in debugfs, and a forced PMU would give another CPU's codes.
  setenv("LIBPFM_DISABLED_PMUS", "perf", 1);
  unsetenv("LIBPFM_FORCE_PMU");
  unsetenv("LIBPFM_ENCODE_INACTIVE");
  // This one would mix its debugging text into a report on standard output.
  unsetenv("LIBPFM_DEBUG_STDOUT");
  return pfm_initialize() == PFM_SUCCESS;
}

}  // namespace

std::optional<uint64_t> encode_with_libpfm(std::initializer_list<const char*> names) {
  static const bool started = start_libpfm();
  for (const char* name : names) {
    perf_event_attr attributes{.size = sizeof attributes};
    pfm_perf_encode_arg_t request{.attr = &attributes, .size = sizeof request};
    if (started && pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &request) == PFM_SUCCESS) {
      return attributes.config;
    }
  }
  return std::nullopt;
}

}  // namespace pmucheck
