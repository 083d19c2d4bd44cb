#include "reports/formats/terminal.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "reports/text_utils.h"

namespace pmucheck::terminal {

constexpr size_t kWidth = 100;

std::string_view colour_of(Verdict verdict) {
  return std::array{kGreen, kYellow, kMagenta, kRed}.at(static_cast<size_t>(verdict));
}

std::string painted(std::string_view text, std::string_view code, bool colour) {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

std::string paragraph(std::string_view label, std::string_view text) {
  std::string result;
  std::string margin(label);
  const auto emit = [&](const std::string& line) {
    result += margin + line + '\n';
    margin.assign(label.size(), ' ');
  };
  for (const std::string_view raw_line : split(text, '\n')) {
    const std::string safe = printable(raw_line);
    std::string line;
    for (const std::string_view word : split(safe, ' ')) {
      if (!line.empty() && label.size() + line.size() + word.size() >= kWidth) emit(std::exchange(line, {}));
      if (!line.empty()) line += ' ';
      line += word;
    }
    emit(line);
  }
  return result;
}

std::string explanation(const Explanation& cause, bool colour) {
  return fmt::format("\n{} ({})\n{}{}", painted(printable(cause.summary), kBold, colour),
                     printable(cause.cause), paragraph("  Seen   ", cause.seen),
                     paragraph("  Fix    ", cause.remedy));
}

}  // namespace pmucheck::terminal
