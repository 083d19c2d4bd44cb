#pragma once

#include <gmock/gmock.h>

#include "reports/report.h"
#include "suites/self/support/command.h"

namespace pmucheck {

/// A sound four-CPU host that lacks TSX.
inline Report sample_report(const std::string& name = "node-1") {
  Report report;
  report.host = {.name = name,
                 .kernel = "6.1.0",
                 .arch = "x86_64",
                 .cpu = "Xeon",
                 .microcode = "0x1",
                 .cpus = {0, 1, 2, 3}};
  report.host.settings["perf_event_max_sample_rate"] = "100000";
  report.run.required = {"counting"};
  report.uses = {
      {"counting", Verdict::ready}, {"sampling", Verdict::ready}, {"tsx", Verdict::blocked, {"no_tsx"}}};
  report.causes = {{"no_tsx", "No TSX", "CPUID has no RTM bit.", "Use another CPU."}};
  report.findings = {{"loop", report.host.cpus, Status::pass, {}, "Counts are exact."},
                     {"rtm", report.host.cpus, Status::unavailable, {"no_tsx"}, "CPUID has no RTM bit."}};
  return report;
}

/// The same host, counting too little.
inline Report undercounting_report(const std::string& name = "node-1") {
  Report report = sample_report(name);
  report.uses[0] = {"counting", Verdict::blocked, {"undercount"}};
  report.causes.insert(report.causes.begin(),
                       {"undercount", "Counts are low", "1 of 1,000.", "Mend the hypervisor."});
  report.findings[0] = {"loop", report.host.cpus, Status::fail, {"undercount"}, "1 of 1,000."};
  return report;
}

/// Runs the real command on stored reports. good.json and bad.json hold the two above.
class StoredTest : public testing::Test, public Workspace {
 protected:
  StoredTest() {
    store("good.json", sample_report());
    store("bad.json", undercounting_report());
  }

  void store(std::string_view name, const Json& document) const { write(name, document.dump()); }
};

MATCHER_P2(prints, status, words, "") {
  return arg.status == status && arg.out.find(words) != std::string::npos;
}

MATCHER_P(is_refused, words, "") { return arg.status == 2 && arg.err.find(words) != std::string::npos; }

}  // namespace pmucheck
