// From findings to verdicts and remedies.
#include <gmock/gmock.h>

#include <random>

#include "fixtures/runner.h"
#include "probes/host/platform.h"
#include "reports/remedies.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A report in which every probe passes on CPUs 0-3, until a test says otherwise.
class Rules : public testing::Test {
 protected:
  Rules() {
    report_.host.cpus = {0, 1, 2, 3};
    for (const Probe* probe : catalogue()) {
      report_.findings.push_back(
          {.probe = std::string(probe->id), .cpus = report_.host.cpus, .status = Status::pass});
    }
  }

  void set(std::string_view probe, Finding finding, const CpuSet& cpus = {0, 1, 2, 3}) {
    for (Finding& other : report_.findings) {
      if (other.probe == probe) other.cpus = other.cpus - cpus;
    }
    std::erase_if(report_.findings, [](const Finding& other) { return other.cpus.empty(); });
    finding.probe = probe;
    finding.cpus = cpus;
    report_.findings.push_back(std::move(finding));
  }

  std::string verdict(std::string_view use) {
    conclude(report_, Uses::all, roles_of(catalogue()));
    const UseOutcome& outcome = *report_.outcome(use);
    return std::string(trim(fmt::format("{} {}", name_of(outcome.verdict), fmt::join(outcome.causes, " "))));
  }

  Report report_;
};

TEST_F(Rules, AnEventsFaultTouchesOnlyItsUses) {
  set("tick_event", fail("reads_zero", ""));
  EXPECT_EQ(verdict("rr"), "blocked reads_zero");
  EXPECT_EQ(verdict("counting"), "ready");
}

TEST_F(Rules, ACauseHidesThoseThatItExplains) {
  set("exact_ticks", fail("nondeterministic", ""));
  set("branch_loop", fail("erratic_count", ""));
  EXPECT_EQ(verdict("rr"), "blocked erratic_count");
  EXPECT_EQ(report_.causes.size(), 1U);
}

TEST_F(Rules, ACauseOnOneCpuHidesNothingOnAnother) {
  set("mode_filter", fail("kernel_leak", ""), {0});
  set("exact_ticks", fail("nondeterministic", ""), {1});
  EXPECT_EQ(verdict("rr"), "blocked kernel_leak nondeterministic");
  EXPECT_THAT(report_.explanation("kernel_leak")->remedy,
              HasSubstr("only CPU 0. Pin to the others: taskset -c 2-3 "));
}

TEST_F(Rules, AZeroOnSomeCpusOrSlotsIsADeadCounter) {
  set("ref_cycles", fail("reads_zero", ""), {2});
  EXPECT_EQ(verdict("ref_cycles"), "blocked dead_counter");
  EXPECT_THAT(report_.explanation("dead_counter")->remedy, HasSubstr("taskset -c 0-1,3 "));
  set("branch_loop", fail("reads_zero", ""));
  set("counter_slots", fail("dead_counter", ""));
  EXPECT_EQ(verdict("counting"), "blocked dead_counter");
}

TEST_F(Rules, TheCauseThatBlocksComesBeforeOneThatLimits) {
  set("tick_event", warn("cpu_unknown", ""));
  EXPECT_EQ(verdict("rr"), "limited cpu_unknown");
  set("second_counter", warn("one_counter", ""));
  set("tick_interrupts", fail("lost_interrupt", ""));
  EXPECT_EQ(verdict("rr"), "blocked lost_interrupt cpu_unknown one_counter");
  EXPECT_EQ(verdict("sampling"), "limited lost_interrupt");
}

TEST_F(Rules, DetailsLowerNoVerdict) {
  set("software_clocks", fail("no_interrupt", ""));
  set("precise_ip", probe_error(""));
  EXPECT_EQ(verdict("sampling"), "ready");
}

TEST_F(Rules, ExitStatusPutsBlockedBeforeUnknown) {
  set("rdpmc", inconclusive("too_noisy", ""));
  set("timer_sync", fail("tsc_skew", ""));
  set("clocksource", warn("clocksource_demoted", ""));
  EXPECT_EQ(verdict("rdpmc"), "unknown too_noisy");
  EXPECT_EQ(exit_status(report_, Uses::counting), ExitStatus::met);
  EXPECT_EQ(exit_status(report_, Uses::rdpmc), ExitStatus::unknown);
  EXPECT_EQ(exit_status(report_, Uses::rdpmc | Uses::timing), ExitStatus::not_met);
  EXPECT_EQ(exit_status(report_, Uses::none), ExitStatus::met);
}

TEST_F(Rules, MissingOrWrongEvidenceNeverQualifiesAUse) {
  std::mt19937 random(11);
  const Report sound = report_;
  for (int trial = 0; trial < 300; ++trial) {
    report_ = sound;
    const Probe& probe = *catalogue()[random() % catalogue().size()];
    const Status status =
        std::array{Status::fail, Status::unavailable, Status::inconclusive, Status::error}[random() % 4];
    set(probe.id, {.status = status, .causes = {std::string(kCauses[random() % kCauses.size()].id)}}, {1});
    if (trial % 5 == 0)
      std::erase_if(report_.findings, [&](const Finding& finding) { return finding.probe == probe.id; });
    for (const std::string& use : use_ids(probe.decides)) {
      EXPECT_NE(verdict(use), "ready") << probe.id;
      for (const std::string& cause : report_.outcome(use)->causes)
        EXPECT_NE(report_.explanation(cause), nullptr);
    }
  }
}

TEST(Causes, HideOnlyLaterOnes) {
  for (const CauseEntry& cause : kCauses) {
    for (const std::string_view hidden : split(cause.hides, ' ')) {
      EXPECT_NE(find_cause(hidden), nullptr) << hidden;
      EXPECT_GT(rank_of(hidden), rank_of(cause.id)) << cause.id << " hides " << hidden;
    }
  }
}

std::string remedy_on(std::string_view cause, Host host, const FirmwareIdentity& firmware = {}) {
  if (host.arch.empty()) host.arch = "x86_64";
  apply_firmware_identity(host, firmware);
  return explain_for_host(*find_cause(cause), host).remedy;
}

TEST(Remedies, NameTheSwitchOfThisPlatform) {
  const Host kvm{.hypervisor = "KVM"};
  EXPECT_THAT(remedy_on("no_pmu", kvm), HasSubstr("pmu=on"));
  EXPECT_THAT(remedy_on("no_pmu", kvm), HasSubstr("Firecracker has no such switch"));
  EXPECT_THAT(remedy_on("no_pmu", kvm, {"innotek GmbH", "VirtualBox"}),
              HasSubstr("VirtualBox has no virtual PMU"));
  EXPECT_THAT(remedy_on("no_pmu", kvm, {"Google", "Google Compute Engine"}),
              HasSubstr("--performance-monitoring-unit"));
  EXPECT_THAT(remedy_on("no_pmu", {.hypervisor = "Xen"}, {"Xen", "HVM domU", "4.11.amazon"}),
              HasSubstr("instance type"));
  EXPECT_THAT(remedy_on("no_pmu", {.arch = "aarch64"}, {"Amazon EC2", "t4g.micro"}),
              HasSubstr("instance type"));
  EXPECT_THAT(remedy_on("no_pmu", {.hypervisor = "VMware"}), HasSubstr("vpmc.enable"));
  EXPECT_THAT(remedy_on("no_pmu", {.hypervisor = "Hyper-V"}), HasSubstr("Set-VMProcessor"));
  EXPECT_THAT(
      remedy_on("no_pmu", {.hypervisor = "Hyper-V"}, {"Microsoft Corporation", "Virtual Machine", "", true}),
      HasSubstr("Azure"));
  EXPECT_THAT(remedy_on("no_pmu", {.kernel = "6.6.36-microsoft-standard-WSL2", .hypervisor = "Hyper-V"}),
              HasSubstr(".wslconfig"));
  EXPECT_THAT(remedy_on("no_pmu", {.arch = "aarch64"}), HasSubstr("device tree"));
}

TEST(Remedies, AvoidWhatReportersFoundUselessOrExcessive) {
  EXPECT_THAT(remedy_on("no_pmu", {.hypervisor = "KVM"}), HasSubstr("perf_event_paranoid will not help"));
  EXPECT_THAT(remedy_on("paranoid", {}),
              testing::AllOf(HasSubstr("paranoid=2"), HasSubstr("sysctl.d"), Not(HasSubstr("=-1"))));
  EXPECT_THAT(remedy_on("seccomp", {.container = "docker"}), HasSubstr("--cap-add PERFMON"));
  EXPECT_THAT(remedy_on("seccomp", {.container = "kubernetes"}), HasSubstr("seccompProfile"));
  EXPECT_THAT(remedy_on("gvisor", {}), HasSubstr("No sysctl"));
  EXPECT_THAT(remedy_on("speclockmap", {}), HasSubstr("Secure Boot"));
}

TEST(Trials, BoundTheFaultRateExactly) {
  EXPECT_NEAR((Trials{1000, 0}.fault_rate_upper_95()), 0.0029913, 1e-6);
  EXPECT_NEAR((Trials{100, 5}.fault_rate_upper_95()), 0.102253, 1e-5);
  EXPECT_NEAR((Trials{2'650'000, 1}.fault_rate_upper_95()), 4.7439 / 2'650'000, 1e-9);
  EXPECT_EQ((Trials{0, 0}.fault_rate_upper_95()), 1);
}

TEST(CpuSets, SurviveBeingWrittenAndRead) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 200; ++trial) {
    CpuSet cpus;
    for (auto count = random() % 40; count > 0; --count)
      cpus.insert(static_cast<int>(random() % 30 + random() % 2 * 4090));
    EXPECT_EQ(CpuSet::parse(cpus.text()), cpus);
  }
  EXPECT_EQ(CpuSet::parse(" 8, 0-3,2-4\n")->text(), "0-4,8");
  for (const char* bad : {"-1", "3-1", "a", "1-", "0-99999999999", "1.5", "0x-1", "0--0"})
    EXPECT_FALSE(CpuSet::parse(bad)) << bad;
}

}  // namespace
}  // namespace pmucheck
