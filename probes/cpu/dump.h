#pragma once

#include <cstddef>
#include <string_view>

#include "probes/cpu/survey.h"

namespace pmucheck {

/// `cpuid -r` prints up to 7 KiB a CPU, and Linux allows 8,192 CPUs.
inline constexpr size_t kLargestDumpBytes = size_t{64} << 20;

/// Reads the output of `cpuid -r`, or the text of an arm64 /proc/cpuinfo.
/// Throws an InputError, such as "line 3: ...", if the text is something else or is cut short.
CpuSurvey parse_cpu_dump(std::string_view text);

}  // namespace pmucheck
