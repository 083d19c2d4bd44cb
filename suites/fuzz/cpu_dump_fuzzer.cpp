#include <cstdint>
#include <cstdlib>
#include <string>

#include "probes/cpu/dump.h"
#include "reports/error.h"
#include "reports/text_utils.h"

namespace {

void require(bool promise) {
  if (!promise) std::abort();
}

}  // namespace

/// Any text gives either named cores or an error that names a line, and neither can act on a terminal.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmucheck;
  try {
    const CpuSurvey survey = parse_cpu_dump({reinterpret_cast<const char*>(data), size});
    require(!survey.cores.empty());
    for (const SurveyedCore& core : survey.cores) {
      require(!core.cpus.empty() && printable(core.identity.name()) == core.identity.name());
    }
  } catch (const InputError& error) {
    const std::string message = error.what();
    require(message.starts_with("line ") && printable(message) == message);
  }
  return 0;
}
