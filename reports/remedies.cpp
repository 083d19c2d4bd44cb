#include "reports/remedies.h"

#include <algorithm>
#include <array>

namespace pmucheck {
namespace {

struct Switch {
  std::string_view platform;
  std::string_view how;
};

/// A cloud's entry comes before its hypervisor's, because tenants cannot reach the hypervisor.
constexpr auto kPmuSwitches = std::to_array<Switch>({
    {"AWS",
     "EC2 has no switch; the instance type decides. Use a 7th-generation or later type, a 6g, a size that "
     "fills a socket (c5.9xlarge, m5.12xlarge, 6i.16xlarge, 6a.24xlarge) or a .metal one."},
    {"Google Cloud",
     "Use a C4 or C4A machine, created with --performance-monitoring-unit=standard (architectural has no "
     "event for rr)."},
    {"Azure", "Azure has no known switch. Try another VM size, or use bare metal."},
    {"WSL2",
     "Set hardwarePerformanceCounters=true under [wsl2] in .wslconfig, then run wsl --shutdown. If Windows "
     "offers no PMU on this CPU, use native Linux."},
    {"Hyper-V", "On the host, with the VM stopped: Set-VMProcessor NAME -Perfmon @(\"pmu\")"},
    {"VMware",
     "With the VM off, tick \"Virtualize CPU performance counters\" (vpmc.enable = \"TRUE\" in the .vmx)."},
    {"VirtualBox", "VirtualBox has no virtual PMU. Use KVM, VMware or bare metal."},
    {"Parallels", "With the VM off, turn on PMU virtualization in its CPU settings."},
    {"Xen", "On the host, boot Xen with vpmu=on. rr does not work on Xen's virtual PMU."},
    {"QEMU", "QEMU's software emulation has no x86 PMU. Use -accel kvm -cpu host; on Arm, add pmu=on."},
    {"KVM",
     "On the host: QEMU -cpu host, or pmu=on (libvirt: <pmu state='on'/>), with kvm.enable_pmu=Y.\n"
     "Firecracker has no such switch, nor has KVM on a hybrid Intel host: there, use another hypervisor "
     "or bare metal."},
});

constexpr auto kSeccompSwitches = std::to_array<Switch>({
    {"docker",
     "Add perf_event_open to a copy of Docker's seccomp profile (--security-opt seccomp=FILE), or start the "
     "container with --cap-add PERFMON. It needs neither SYS_ADMIN nor --privileged."},
    {"podman",
     "Add perf_event_open to a copy of Podman's seccomp profile (--security-opt seccomp=FILE), or start the "
     "container with --cap-add PERFMON."},
    {"kubernetes",
     "Give the pod a Localhost seccompProfile that allows perf_event_open, or add PERFMON to "
     "securityContext.capabilities."},
    {"lxc", "Remove perf_event_open from the denied calls of the container's lxc.seccomp.profile."},
    {"systemd-nspawn", "Start the container with --system-call-filter=perf_event_open."},
    {"",
     "Allow perf_event_open in the filter. For a systemd service: SystemCallFilter=perf_event_open. For "
     "Docker: --cap-add PERFMON."},
});

const Switch* find_switch(const auto& switches, std::string_view platform) {
  const auto* found = std::ranges::find(switches, platform, &Switch::platform);
  return found == switches.end() ? nullptr : found;
}

std::string_view pmu_switch(const Host& host) {
  for (const std::string& platform : {host.cloud, host.hypervisor}) {
    if (const Switch* known = find_switch(kPmuSwitches, platform)) return known->how;
  }
  return "Turn on the virtual PMU in the VM's settings, or use bare metal.";
}

void narrow_no_pmu(Explanation& explanation, const Host& host) {
  if (!host.hypervisor.empty()) {
    explanation.summary = "The hypervisor gives this guest no PMU";
    explanation.remedy = pmu_switch(host);
  } else if (host.arch == "aarch64") {
    explanation.remedy = "Use a device tree, or ACPI tables, with the PMU node and its interrupts.";
  } else {
    explanation.remedy =
        "Use a kernel that knows this CPU, and let the firmware release the counters. The kernel's log gives "
        "its reason: dmesg | grep 'Performance Events'";
  }
  if (host.arch == "aarch64" && host.cloud.empty() && !host.hypervisor.empty()) {
    explanation.remedy += "\nThe guest's device tree must also have the PMU node.";
  }
  explanation.remedy += "\nLowering perf_event_paranoid will not help.";
}

void narrow_paranoid(Explanation& explanation, const Host& host) {
  if (!host.container.empty()) explanation.remedy.insert(0, "The sysctl belongs to the container's host.\n");
  explanation.remedy += " At the present level, CAP_PERFMON may not be enough.";
}

void narrow_rdpmc_disabled(Explanation& explanation, const Host& host) {
  explanation.remedy =
      host.arch == "aarch64"
          ? "Use read(), or as root: sysctl kernel.perf_user_access=1\n"
            "To make it last: echo kernel.perf_user_access=1 >/etc/sysctl.d/60-perf-user-access.conf"
          : "Use read(), or as root: echo 1 | tee /sys/bus/event_source/devices/cpu*/rdpmc\n"
            "To make it last, add this line to /etc/tmpfiles.d/perf.conf:\n"
            "w /sys/bus/event_source/devices/cpu*/rdpmc - - - - 1";
}

}  // namespace

Explanation explain_for_host(const CauseEntry& cause, const Host& host) {
  Explanation explanation{.cause = std::string(cause.id),
                          .summary = std::string(cause.summary),
                          .remedy = std::string(cause.remedy)};
  if (cause.id == "no_pmu") {
    narrow_no_pmu(explanation, host);
  } else if (cause.id == "paranoid") {
    narrow_paranoid(explanation, host);
  } else if (cause.id == "rdpmc_disabled") {
    narrow_rdpmc_disabled(explanation, host);
  } else if (cause.id == "seccomp") {
    if (const Switch* known = find_switch(kSeccompSwitches, host.container)) explanation.remedy = known->how;
  } else if ((cause.id == "reads_zero" || cause.id == "event_absent") && !host.cloud.empty() &&
             !host.hypervisor.empty()) {
    explanation.remedy = pmu_switch(host);
  } else if (cause.id == "no_tsx" && !host.cores.empty() && host.cores.front().vendor != "GenuineIntel") {
    explanation.remedy = "Only Intel CPUs have TSX. No setting of this host will help.";
  }
  return explanation;
}

}  // namespace pmucheck
