#include "probes/cpu/dump.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "reports/error.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

/// Real machines have at most four kinds; the limit keeps the search for each CPU's kind short.
constexpr size_t kMostKindsOfCore = 64;

/// The lines of a dump that are not blank, one at a time.
class DumpLines {
 public:
  explicit DumpLines(std::string_view text) : rest_(text) {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
    advance();
  }

  bool done() const { return line_.empty(); }
  std::string_view line() const { return line_; }

  void advance() {
    previous_number_ = number_;
    for (line_ = {}; line_.empty() && !rest_.empty(); ++number_) {
      const size_t end = std::min(rest_.find('\n'), rest_.size() - 1) + 1;
      line_ = trim(rest_.substr(0, end));
      rest_.remove_prefix(end);
    }
  }

  [[noreturn]] void reject(std::string_view expected) const {
    constexpr size_t kExcerptBytes = 80;
    throw InputError(fmt::format("line {}: expected {}, but found '{}{}'", number_, expected,
                                 printable(line_.substr(0, kExcerptBytes)),
                                 line_.size() > kExcerptBytes ? "..." : ""));
  }

  /// For a CPU whose last line was the one before this.
  [[noreturn]] void reject_cpu(int cpu, std::string_view fault) const {
    throw InputError(fmt::format("line {}: CPU {} {}", previous_number_, cpu, fault));
  }

 private:
  std::string_view rest_;
  std::string_view line_;
  size_t number_ = 0;
  size_t previous_number_ = 0;
};

/// Takes the parts of one line from left to right, in any case and with any space between them.
class LineScanner {
 public:
  explicit LineScanner(std::string_view line) : rest_(line) {}

  bool take(std::string_view lower_case_word) {
    while (rest_.starts_with(' ') || rest_.starts_with('\t')) rest_.remove_prefix(1);
    const bool found = std::ranges::equal(
        rest_.substr(0, lower_case_word.size()), lower_case_word, [](char given, char wanted) {
          return given == wanted || std::tolower(static_cast<unsigned char>(given)) == wanted;
        });
    if (found) rest_.remove_prefix(lower_case_word.size());
    return found;
  }

  /// `cpuid` pads its numbers, so one with too few digits has been cut.
  bool take_hexadecimal(uint32_t& value, size_t fewest_digits) {
    if (!take("0x")) return false;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, 16);
    const auto digits = static_cast<size_t>(end - rest_.data());
    rest_.remove_prefix(digits);
    return error == std::errc{} && digits >= fewest_digits;
  }

  bool take_register(std::string_view name, uint32_t& value) {
    return take(name) && take_hexadecimal(value, 8);
  }

  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

/// Collects the CPUs of either format.
class DumpSurvey {
 public:
  explicit DumpSurvey(const DumpLines& lines) : lines_(lines) {}

  int begin_cpu(std::string_view number) {
    const int64_t cpu = parse_integer(number).value_or(-1);
    if (cpu < 0 || cpu >= CpuSet::kLimit) lines_.reject(fmt::format("a CPU number below {}", CpuSet::kLimit));
    if (seen_.contains(static_cast<int>(cpu))) lines_.reject("each CPU once");
    seen_.insert(static_cast<int>(cpu));
    return static_cast<int>(cpu);
  }

  void end_cpu(int cpu, const auto& description) {
    survey.add(cpu, description);
    if (survey.cores.size() > kMostKindsOfCore) {
      lines_.reject_cpu(cpu, fmt::format("makes more than {} kinds of core", kMostKindsOfCore));
    }
  }

  CpuSurvey survey;

 private:
  const DumpLines& lines_;
  CpuSet seen_;
};

/// The number in "CPU 12:". `cpuid -r -1` prints "CPU:" alone, and a pasted dump may have no heading.
std::optional<std::string_view> cpuid_heading(std::string_view line) {
  LineScanner scanner(line);
  if (!scanner.take("cpu") || !line.ends_with(':')) return std::nullopt;
  const std::string_view number = trim(scanner.rest().substr(0, scanner.rest().size() - 1));
  return number.empty() ? "0" : number;
}

void read_leaf(const DumpLines& lines, CpuidLeaves& leaves) {
  LineScanner scanner(lines.line());
  uint32_t number = 0, subleaf = 0;
  CpuidRegisters registers;
  if (!(scanner.take_hexadecimal(number, 8) && scanner.take_hexadecimal(subleaf, 2) && scanner.take(":") &&
        scanner.take_register("eax=", registers.eax) && scanner.take_register("ebx=", registers.ebx) &&
        scanner.take_register("ecx=", registers.ecx) && scanner.take_register("edx=", registers.edx) &&
        scanner.rest().empty())) {
    lines.reject("a leaf, a subleaf and four whole registers, as `cpuid -r` prints them");
  }
  if (number == 0 && subleaf == 0 && leaves.contains({0, 0})) lines.reject("a heading such as 'CPU 1:'");
  leaves.try_emplace(leaves.end(), {number, subleaf}, registers);
}

/// Collectors skip leaves, so a gap proves nothing. But leaves come in order, and a dump that stops before
/// the last extended leaf that we use may have lost the hypervisor or the kind of core.
std::optional<uint32_t> first_missing_leaf(const RecordedCpuid& cpuid) {
  constexpr uint32_t kFirstExtended = 0x8000'0000, kAddressSizes = 0x8000'0008, kAmdTopology = 0x8000'0026;
  for (const uint32_t number : {0U, 1U, kFirstExtended}) {
    if (!cpuid.leaves.contains({number, 0})) return number;
  }
  const uint32_t advertised = cpuid.leaf(kFirstExtended).eax;
  const uint32_t needed = advertised >= kAmdTopology ? kAmdTopology : std::min(advertised, kAddressSizes);
  return cpuid.leaves.rbegin()->first.first < needed ? std::optional(needed) : std::nullopt;
}

CpuSurvey parse_cpuid_dump(DumpLines& lines) {
  DumpSurvey cpus(lines);
  while (!lines.done()) {
    const auto heading = cpuid_heading(lines.line());
    const int cpu = cpus.begin_cpu(heading.value_or("0"));
    if (heading) lines.advance();
    RecordedCpuid cpuid;
    for (; !lines.done() && !cpuid_heading(lines.line()); lines.advance()) read_leaf(lines, cpuid.leaves);
    if (const auto missing = first_missing_leaf(cpuid)) {
      lines.reject_cpu(cpu, fmt::format("ends without leaf {:#010x}; the dump is truncated", *missing));
    }
    cpus.end_cpu(cpu, cpuid);
  }
  return std::move(cpus.survey);
}

/// A line of /proc/cpuinfo that holds part of MIDR_EL1.
struct MidrField {
  std::string_view key;
  int shift;
  int64_t largest;
};
constexpr std::array<MidrField, 4> kMidrFields{{{"cpu implementer", 24, 0xff},
                                                {"cpu variant", 20, 0xf},
                                                {"cpu part", 4, 0xfff},
                                                {"cpu revision", 0, 0xf}}};

std::optional<std::string_view> cpuinfo_value(std::string_view line, std::string_view key) {
  LineScanner scanner(line);
  return scanner.take(key) && scanner.take(":") ? std::optional(scanner.rest()) : std::nullopt;
}

/// Reads the lines of one processor, after its heading.
uint64_t read_midr(DumpLines& lines, int cpu) {
  std::array<std::optional<int64_t>, kMidrFields.size()> values;
  for (; !lines.done() && !cpuinfo_value(lines.line(), "processor"); lines.advance()) {
    if (!contains(lines.line(), ":")) lines.reject("'name : value', as in /proc/cpuinfo");
    if (cpuinfo_value(lines.line(), "vendor_id")) lines.reject("an arm64 CPU (on x86, use `cpuid -r`)");
    for (size_t field = 0; field < kMidrFields.size(); ++field) {
      const auto text = cpuinfo_value(lines.line(), kMidrFields[field].key);
      if (!text) continue;
      if (values[field]) lines.reject("a new 'processor' line first");
      values[field] = parse_integer(*text).value_or(-1);
      if (*values[field] < 0 || *values[field] > kMidrFields[field].largest) {
        lines.reject(fmt::format("a number up to {:#x}", kMidrFields[field].largest));
      }
    }
  }
  uint64_t midr = 0;
  for (size_t field = 0; field < kMidrFields.size(); ++field) {
    if (!values[field]) {
      lines.reject_cpu(cpu, fmt::format("ends without '{}'; the text is truncated, or not from arm64",
                                        kMidrFields[field].key));
    }
    midr |= static_cast<uint64_t>(*values[field]) << kMidrFields[field].shift;
  }
  return midr;
}

CpuSurvey parse_cpuinfo(DumpLines& lines) {
  DumpSurvey cpus(lines);
  while (!lines.done()) {
    const int cpu = cpus.begin_cpu(*cpuinfo_value(lines.line(), "processor"));
    lines.advance();
    cpus.end_cpu(cpu, identify_midr(read_midr(lines, cpu)));
  }
  return std::move(cpus.survey);
}

}  // namespace

CpuSurvey parse_cpu_dump(std::string_view text) {
  DumpLines lines(text);
  if (lines.done()) throw InputError("line 1: the file is empty");
  if (cpuinfo_value(lines.line(), "processor")) return parse_cpuinfo(lines);
  if (cpuid_heading(lines.line()) || LineScanner(lines.line()).take("0x")) return parse_cpuid_dump(lines);
  lines.reject("the output of `cpuid -r`, or an arm64 /proc/cpuinfo");
}

}  // namespace pmucheck
