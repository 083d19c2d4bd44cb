#pragma once

#include <string>
#include <string_view>

#include "reports/report.h"

namespace pmucheck {

// Past these limits a report is refused. Below them, time and memory grow in step with its size.
inline constexpr size_t kMaxReportBytes = 16 << 20;
inline constexpr size_t kMaxReportDepth = 64;
inline constexpr size_t kMaxUses = 64;
inline constexpr size_t kMaxCauses = 256;
inline constexpr size_t kMaxKindsOfCore = 256;
/// Over all of a report's lists, since "0-65535" takes seven bytes to write and much more to hold.
inline constexpr size_t kMaxListedCpus = 4 << 20;

struct StoredReport {
  Report report;
  Json document;  ///< As it was read, with the fields that this release does not know.
};

/// Findings are most of a report. A reader that needs only verdicts has just their syntax checked.
enum class Findings { keep, skip };

/// Throws an InputError that names the file and the cause.
StoredReport parse_report(std::string_view text, std::string_view file_name,
                          Findings findings = Findings::keep);

/// "-" is standard input. Throws an InputError that names the file and the cause.
StoredReport load_report(const std::string& path, Findings findings = Findings::keep);

}  // namespace pmucheck
