#pragma once

#include <array>
#include <string_view>

#include "reports/uses.h"

namespace pmucheck {

struct CauseEntry {
  std::string_view id;
  std::string_view summary;
  Uses blocks = Uses::none;
  Uses limits = Uses::none;
  Uses obscures = Uses::none;  ///< Leaves these uses `unknown`.
  /// The cause concerns one event or one probe, so it touches only the uses of the probe that found it.
  bool local = false;
  std::string_view hides;   ///< The later causes that it explains, separated by spaces.
  std::string_view remedy;  ///< For any host. remedies.cpp narrows some of them to the host at hand.
};

/// Every cause, in rank order. The ids are public interface.
inline constexpr auto kCauses = std::to_array<CauseEntry>({
    {.id = "under_rr",
     .summary = "This run is being recorded by rr, which emulates the counters",
     .obscures = Uses::all,
     .remedy = "Run pmucheck directly, outside rr."},
    {.id = "gvisor",
     .summary = "The gVisor sandbox has no perf events",
     .blocks = Uses::counters,
     .limits = Uses::tsx,
     .local = true,
     .remedy = "Run under another runtime, such as runc, or profile the sandbox from its host.\n"
               "No sysctl, capability or seccomp profile will help."},
    {.id = "no_perf_events",
     .summary = "This kernel, or the emulator in front of it, has no perf events",
     .blocks = Uses::counters,
     .limits = Uses::tsx,
     .local = true,
     .remedy = "Boot a kernel built with CONFIG_PERF_EVENTS=y. Under a user-mode emulator, run natively."},
    {.id = "no_pmu",
     .summary = "The kernel has no PMU to drive",
     .blocks = Uses::counters,
     .limits = Uses::tsx,
     .local = true,
     .remedy = "In a VM, turn on the hypervisor's virtual PMU. On a board, describe the PMU in the device "
               "tree.\nLowering perf_event_paranoid will not help."},
    {.id = "seccomp",
     .summary = "A seccomp filter refuses perf_event_open",
     .blocks = Uses::counters,
     .limits = Uses::tsx,
     .local = true,
     .remedy = "Allow the perf_event_open system call in the filter of the container or service."},
    {.id = "paranoid",
     .summary = "kernel.perf_event_paranoid denies this user all perf events",
     .blocks = Uses::counters,
     .limits = Uses::tsx,
     .local = true,
     .remedy = "As root: sysctl kernel.perf_event_paranoid=2\n"
               "To make it last: echo kernel.perf_event_paranoid=2 >/etc/sysctl.d/60-perf.conf\n"
               "Level 2 lets users count only their own programs, in user mode."},
    {.id = "security_policy",
     .summary = "A security module refuses perf events",
     .blocks = Uses::counters,
     .limits = Uses::tsx,
     .local = true,
     .remedy = "Look for the denial in the audit log. Under SELinux, allow this domain the perf_event class "
               "(open, read, write)."},
    {.id = "counters_taken",
     .summary = "Other programs hold the counters",
     .blocks = Uses::counters,
     .limits = Uses::tsx,
     .local = true,
     .remedy = "Stop or trim the program that pins them, often a monitoring agent. As root, this lists the "
               "candidates:\nfind /proc/[0-9]*/fd -lname '*perf_event*' | cut -d/ -f3 | uniq -c"},
    {.id = "event_absent",
     .summary = "The kernel offers no such event on this CPU",
     .blocks = Uses::counters | Uses::tsx,
     .local = true,
     .remedy = "Use a kernel that knows this CPU. In a VM, pass the host's CPU model and its whole PMU "
               "through."},
    {.id = "dead_counter",
     .summary = "Some counters read zero while others count",
     .blocks = Uses::counters | Uses::tsx,
     .local = true,
     .hides = "reads_zero",
     .remedy = "Which event lands on a dead counter changes with the other events in use, so distrust every "
               "zero.\nUpdate the firmware and microcode. In a VM, advertise no more counters than the host "
               "can back."},
    {.id = "reads_zero",
     .summary = "Events open and run, but count nothing",
     .blocks = Uses::counters | Uses::tsx,
     .local = true,
     .remedy = "In a VM, the virtual PMU is hollow or filters this event: allow all events on the host, or "
               "use another hypervisor or bare metal.\nOn bare metal, turn off the firmware's processor "
               "monitoring."},
    {.id = "kernel_leak",
     .summary = "User-only events also count the kernel",
     .blocks = Uses::counting | Uses::rr,
     .hides = "overcount nondeterministic speclockmap interrupt_overcount early_interrupt",
     .remedy = "The PMU ignores the privilege filter. Update the hypervisor, or use bare metal."},
    {.id = "erratic_count",
     .summary = "Some counts are impossible in the time that passed",
     .blocks = Uses::counting | Uses::rr,
     .hides = "nondeterministic lost_interrupt interrupt_overcount",
     .remedy = "Counter writes go astray, which a guest cannot repair. Update the hypervisor, or use bare "
               "metal."},
    {.id = "undercount",
     .summary = "Counts are lower than the truth",
     .blocks = Uses::counters | Uses::tsx,
     .local = true,
     .hides = "nondeterministic",
     .remedy = "In a VM, the host may be starving the virtual PMU: stop or trim the agents that pin counters "
               "on the host.\nOn bare metal, update the microcode."},
    {.id = "overcount",
     .summary = "Counts are higher than the truth",
     .blocks = Uses::counters | Uses::tsx,
     .local = true,
     .hides = "nondeterministic",
     .remedy = "No fix is known. Update the microcode and any hypervisor, and distrust these counters until "
               "they pass."},
    {.id = "task_leak",
     .summary = "A task's counter does not follow the task",
     .blocks = Uses::counting | Uses::rr,
     .hides = "nondeterministic",
     .remedy = "The kernel or hypervisor does not stop, save or restore counters properly. Update both, and "
               "report this finding to their makers."},
    {.id = "inherit_broken",
     .summary = "Inherited counters miss the work of child processes",
     .blocks = Uses::counting,
     .remedy = "Update the kernel. Until then, attach a counter to each process."},
    {.id = "scaling_wrong",
     .summary = "Multiplexed counts are wrong",
     .blocks = Uses::counting,
     .remedy = "Count no more events at once than there are counters, and update the kernel and any "
               "hypervisor."},
    {.id = "no_rotation",
     .summary = "Events that do not fit on the PMU never get a turn",
     .limits = Uses::counting,
     .remedy = "Count no more events at once than there are counters, or lower the PMU's "
               "perf_event_mux_interval_ms."},
    {.id = "cpu_unsupported",
     .summary = "rr has no reliable branch event for this CPU",
     .blocks = Uses::rr,
     .remedy = "Record on another kind of core or another machine."},
    {.id = "no_lse",
     .summary = "The CPU lacks LSE atomics, and store-exclusive loops branch unpredictably",
     .blocks = Uses::rr,
     .remedy = "Use an Armv8.1 or later CPU. In a VM, pass the host's CPU model through."},
    {.id = "ptrace_denied",
     .summary = "This user may not trace a child process",
     .blocks = Uses::rr,
     .remedy = "If kernel.yama.ptrace_scope is 2, set it to 1; if it is 3, that takes a reboot.\n"
               "In a container, allow the ptrace system call (--cap-add SYS_PTRACE)."},
    {.id = "speclockmap",
     .summary = "Zen's speculative locking makes the branch count vary",
     .blocks = Uses::rr,
     .hides = "nondeterministic",
     .remedy = "As root, set bit 54 of MSR 0xc0011020 on every CPU after each boot and resume (rr's "
               "scripts/zen_workaround.py).\nSecure Boot refuses the write. For a VM, do it on the host."},
    {.id = "cpuid_hides_branches",
     .summary = "Branches between two nearby CPUID instructions go uncounted",
     .blocks = Uses::rr,
     .hides = "nondeterministic",
     .remedy = "Under VMware, add monitor_control.disable_hvsim_clusters = true to the .vmx file."},
    {.id = "nondeterministic",
     .summary = "The branch count of the same code varies from run to run",
     .blocks = Uses::rr,
     .hides = "interrupt_overcount",
     .remedy = "Firmware interrupts are the usual source. On Intel, check that freeze_on_smi is 1; a "
               "hypervisor may ignore it.\nOtherwise update the firmware, or record on bare metal."},
    {.id = "no_interrupt",
     .summary = "Counters overflow without raising an interrupt",
     .blocks = Uses::sampling | Uses::rr,
     .hides = "lost_interrupt period_ignored sample_rate_capped",
     .remedy = "Sample on a software clock (perf record -e cpu-clock) until the interrupt works.\n"
               "On a board, correct the PMU's interrupt in the device tree. In a VM, the hypervisor must "
               "deliver it."},
    {.id = "samples_misplaced",
     .summary = "Samples do not report where the program was running",
     .blocks = Uses::sampling,
     .remedy = "Sample on a software clock (perf record -e cpu-clock), and update the kernel and any "
               "hypervisor."},
    {.id = "sample_rate_capped",
     .summary = "The kernel throttles sampling below perf record's 4,000 samples a second",
     .limits = Uses::sampling,
     .remedy = "Ask for less (perf record -F), or as root: sysctl kernel.perf_event_max_sample_rate=100000\n"
               "The kernel lowers the limit again if interrupts are slow."},
    {.id = "long_skid",
     .summary = "Overflow interrupts arrive later than rr allows",
     .blocks = Uses::rr,
     .hides = "lost_interrupt interrupt_overcount early_interrupt",
     .remedy = "Replay will overshoot. Use bare metal or another CPU, or build rr with a larger skid "
               "allowance, which slows replay."},
    {.id = "lost_interrupt",
     .summary = "Some overflow interrupts never arrive",
     .blocks = Uses::rr,
     .limits = Uses::sampling,
     .remedy = "Pin the program, and a VM's virtual CPUs, to fixed cores, and update the kernel and any "
               "hypervisor.\nA lost interrupt stalls its counter, so check a profile against perf record -e "
               "cpu-clock."},
    {.id = "interrupt_overcount",
     .summary = "An overflow interrupt changes the branch count",
     .blocks = Uses::rr,
     .remedy = "Xen's virtual PMU does this, and no setting stops it. Use another hypervisor or bare metal."},
    {.id = "early_interrupt",
     .summary = "Overflow interrupts arrive before the period has passed",
     .blocks = Uses::rr,
     .limits = Uses::sampling,
     .remedy = "Update the kernel and any hypervisor."},
    {.id = "period_ignored",
     .summary = "A new sample period takes effect only after the next overflow",
     .limits = Uses::sampling | Uses::rr,
     .remedy = "Use Linux 3.14 or later. Until then, reopen the event to change its period."},
    {.id = "txcp_undercount",
     .summary = "Checkpointed (in_tx_cp) events lose counts",
     .blocks = Uses::tsx,
     .limits = Uses::rr,
     .remedy =
         "Update the kernel of the KVM host. Until then, do not record programs that use transactions."},
    {.id = "freeze_on_smi_off",
     .summary = "Counters keep running while the firmware handles an interrupt",
     .limits = Uses::rr,
     .remedy = "As root: echo 1 | tee /sys/bus/event_source/devices/cpu*/freeze_on_smi\n"
               "To make it last, add this line to /etc/tmpfiles.d/perf.conf:\n"
               "w /sys/bus/event_source/devices/cpu*/freeze_on_smi - - - - 1"},
    {.id = "cpu_unknown",
     .summary = "rr does not recognise this CPU",
     .limits = Uses::rr,
     .remedy = "Name a compatible CPU with rr's --microarch option, or try a newer rr."},
    {.id = "rr_slow_recording",
     .summary = "rr cannot watch context switches, which its fast recording needs",
     .limits = Uses::rr,
     .remedy = "Record with rr record -n, which is slower, or use Linux 6.10 or later with a recent rr.\n"
               "Otherwise grant CAP_PERFMON, or as root: sysctl kernel.perf_event_paranoid=1"},
    {.id = "one_counter",
     .summary = "Only one counter is usable at a time",
     .limits = Uses::counting | Uses::rr,
     .local = true,
     .remedy = "Count one event at a time, without groups. To get more, stop the other users of the PMU, "
               "here or on the VM's host."},
    {.id = "ref_cycles_wrong_rate",
     .summary = "ref-cycles does not tick at the rate of the TSC",
     .blocks = Uses::ref_cycles,
     .remedy = "In a VM, make the guest's CPU model match the host's, and do not scale its TSC."},
    {.id = "rdpmc_disabled",
     .summary = "Reading counters in user space is forbidden",
     .blocks = Uses::rdpmc,
     .remedy = "Use read(), or as root set the PMU's rdpmc file to 1 (x86) or kernel.perf_user_access to 1 "
               "(arm64)."},
    {.id = "rdpmc_wrong",
     .summary = "Counter reads in user space disagree with read()",
     .blocks = Uses::rdpmc,
     .remedy = "Read counters with read(), and update the hypervisor."},
    {.id = "no_tsx",
     .summary = "This CPU offers no RTM transactions",
     .blocks = Uses::tsx,
     .remedy = "Use an Intel CPU with TSX. If this is one, boot with tsx=on, and let any hypervisor pass the "
               "rtm flag through."},
    {.id = "rtm_always_aborts",
     .summary = "No RTM transaction commits",
     .blocks = Uses::tsx,
     .remedy = "The microcode or the hypervisor's host has turned TSX off. Where the CPU has a TSX control, "
               "boot the host with tsx=on.\nOtherwise rely on the program's fallback path."},
    {.id = "tsx_miscount",
     .summary = "Transaction events disagree with what the program did",
     .blocks = Uses::tsx,
     .remedy = "Tally transactions in software, and update the microcode and any hypervisor."},
    {.id = "timer_unreadable",
     .summary = "User space cannot read the cycle timer",
     .blocks = Uses::timing,
     .remedy = "Time with the clock_gettime system call, or remove the sandbox rule (PR_SET_TSC) that traps "
               "the timer."},
    {.id = "tsc_not_monotonic",
     .summary = "The cycle timer stands still or runs backwards on one CPU",
     .blocks = Uses::timing,
     .remedy = "Time with clock_gettime, and update the firmware and any hypervisor."},
    {.id = "tsc_skew",
     .summary = "The cycle timer differs between CPUs",
     .blocks = Uses::timing,
     .hides = "clocksource_demoted",
     .remedy = "Update the firmware, and remove tsc=reliable from the kernel's options so that it can repair "
               "or avoid the TSC.\nUntil then, pin each timed thread to one CPU."},
    {.id = "no_rdtscp",
     .summary = "The CPU lacks rdtscp",
     .limits = Uses::timing,
     .remedy = "Use lfence; rdtsc instead. In a VM, choose a CPU model that has the rdtscp flag."},
    {.id = "tsc_not_invariant",
     .summary = "The TSC may change rate or stop when the CPU saves power",
     .limits = Uses::timing,
     .remedy = "Time with clock_gettime, or fix the CPU's frequency and disable deep idle states."},
    {.id = "tsc_frequency_conflict",
     .summary = "A source that states the timer's frequency is wrong",
     .limits = Uses::timing,
     .remedy = "Use the calibrated frequency, not the stated one. Update the firmware or the VM's CPU "
               "definition."},
    {.id = "clocksource_demoted",
     .summary = "The kernel does not keep time with the cycle timer",
     .limits = Uses::timing,
     .remedy = "Look for the reason in the kernel's log (dmesg | grep -i -e tsc -e clocksource), and update "
               "the firmware.\nUntil then, clock_gettime is slow and long TSC intervals are suspect."},
    {.id = "resource_limit",
     .summary = "A resource limit stopped a probe",
     .obscures = Uses::all,
     .local = true,
     .remedy = "Raise the limit and run again: ulimit -n for files, -u for processes, -l for locked memory."},
    {.id = "too_noisy",
     .summary = "The host was too busy for a measurement",
     .obscures = Uses::all,
     .local = true,
     .remedy = "Run again when it is quieter, or at a higher priority."},
    {.id = "probe_error",
     .summary = "A probe crashed, hung or was stopped",
     .obscures = Uses::all,
     .local = true,
     .remedy = "This says nothing about the host. If it happens again, report it with the output of "
               "pmucheck --anonymous --format json."},
    {.id = "not_measured",
     .summary = "A probe that this use needs has no result",
     .obscures = Uses::all,
     .local = true,
     .remedy = "Run the whole suite, or all the probes of one use with pmucheck --only USE."},
});

}  // namespace pmucheck
