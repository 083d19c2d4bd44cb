#include "tools/tsx/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/text_utils.h"

namespace pmucheck::tsx {
namespace {

enum class Unit { count, ratio, percent };

/// A long double holds any 64-bit count exactly.
using Value = std::optional<long double>;

struct Metric {
  std::string_view title;
  std::string_view csv_name;
  Unit unit;
  Value value;
};

Value quotient(Value dividend, Value divisor, int scale = 1) {
  return dividend && divisor && *divisor != 0 ? Value(*dividend / *divisor * scale) : std::nullopt;
}

/// The one list of columns, so that headings and rows cannot disagree.
std::vector<Metric> metrics_of(const CountingPlan& plan, const IntervalCounts& row) {
  const auto count = [&](uint64_t config) -> Value {
    const auto place = std::ranges::find(plan.configs, config);
    if (!row.counts || place == plan.configs.end()) return std::nullopt;
    return row.counts->at(static_cast<size_t>(place - plan.configs.begin()));
  };
  if (!plan.named.empty()) {
    std::vector<Metric> metrics;
    metrics.reserve(plan.named.size());
    for (const NamedEvent& event : plan.named)
      metrics.push_back({event.name, event.name, Unit::count, count(event.config)});
    return metrics;
  }
  const Value cycles = count(kCyclesEvent);
  const Value in_tx = count(kTransactionalCyclesEvent);
  const Value committed = count(kCommittedCyclesEvent);
  // Left negative if it comes out so: a floor at zero would hide a broken checkpointed counter.
  const Value aborted = in_tx && committed ? Value(*in_tx - *committed) : std::nullopt;
  const Value rtm = count(kRtmStartsEvent);
  const Value hle = count(kHleStartsEvent);
  return {
      {"IPC", "ipc", Unit::ratio, quotient(count(kInstructionsEvent), cycles)},
      {"Instructions", "instructions", Unit::count, count(kInstructionsEvent)},
      {"Cycles", "cycles", Unit::count, cycles},
      {"Tx cycles", "tx_cycles", Unit::count, in_tx},
      {"Share", "tx_cycles_percent", Unit::percent, quotient(in_tx, cycles, 100)},
      {"Aborted cycles", "aborted_cycles", Unit::count, aborted},
      {"Share", "aborted_cycles_percent", Unit::percent, quotient(aborted, cycles, 100)},
      {"RTM starts", "rtm_starts", Unit::count, rtm},
      {"HLE starts", "hle_starts", Unit::count, hle},
      {"Cycles/tx", "cycles_per_tx", Unit::ratio, quotient(in_tx, rtm.value_or(0) + hle.value_or(0))},
  };
}

/// Rounded down, so that only a whole count reads 100.
double counted_percent(const IntervalCounts& row) { return std::floor(row.counted_share * 1000) / 10; }

std::string csv_cell(const Metric& metric) {
  if (!metric.value) return "";
  if (metric.unit == Unit::count) return std::to_string(std::llround(*metric.value));
  return fmt::format("{:.2f}", static_cast<double>(*metric.value));
}

std::string table_cell(const Metric& metric, bool estimated) {
  if (!metric.value) return "n/a";
  const std::string number =
      metric.unit == Unit::count ? with_commas(std::llround(*metric.value)) : csv_cell(metric);
  return fmt::format("{}{}{}", estimated ? "~" : "", number, metric.unit == Unit::percent ? "%" : "");
}

std::string right_aligned(const std::vector<std::vector<std::string>>& lines) {
  std::vector<size_t> widths(lines.front().size());
  for (const auto& cells : lines) {
    for (size_t column = 0; column < cells.size(); ++column)
      widths[column] = std::max(widths[column], cells[column].size());
  }
  std::string text;
  for (const auto& cells : lines) {
    for (size_t column = 0; column < cells.size(); ++column) {
      text += fmt::format("{:>{}}", cells[column], widths[column] + (column == 0 ? 0 : 2));
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string render_table(const CountingPlan& plan, const std::vector<IntervalCounts>& rows, double time_s) {
  const bool any_partial = std::ranges::any_of(rows, [](const auto& row) { return row.counted_share < 1; });
  std::vector<std::vector<std::string>> lines{{"CPU"}};
  for (const Metric& metric : metrics_of(plan, {})) lines.back().emplace_back(metric.title);
  if (any_partial) lines.back().emplace_back("Counted");
  for (const IntervalCounts& row : rows) {
    std::vector<std::string>& cells = lines.emplace_back(1, row.cpu);
    for (const Metric& metric : metrics_of(plan, row))
      cells.push_back(table_cell(metric, row.counted_share < 1));
    if (any_partial) cells.push_back(fmt::format("{:.1f}%", counted_percent(row)));
  }
  return fmt::format(
      "\nAt {:.3f} s\n{}{}", time_s, right_aligned(lines),
      any_partial ? "The events had counters for only part of the time; ~ marks an estimate.\n" : "");
}

std::string render_csv_header(const CountingPlan& plan) {
  std::string line = "time_s,cpu";
  for (const Metric& metric : metrics_of(plan, {})) line += fmt::format(",{}", metric.csv_name);
  return line + ",counted_percent\n";
}

std::string render_csv_rows(const CountingPlan& plan, const std::vector<IntervalCounts>& rows,
                            double time_s) {
  std::string text;
  for (const IntervalCounts& row : rows) {
    text += fmt::format("{:.6f},{}", time_s, row.cpu);
    for (const Metric& metric : metrics_of(plan, row)) text += "," + csv_cell(metric);
    text += fmt::format(",{:.1f}\n", counted_percent(row));
  }
  return text;
}

}  // namespace pmucheck::tsx
