#include "reports/formats/html_charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/formats/escaping.h"
#include "reports/formats/html_page.h"
#include "reports/formats/test_cases.h"
#include "reports/formats/wording.h"
#include "reports/text_utils.h"

namespace pmucheck::html {
namespace {

/// Enough for each kind of core of a hybrid; a chart for each of 512 CPUs would bury the page.
constexpr size_t kChartsPerProbe = 4;

std::string amount(double value) {
  const bool is_whole = std::abs(value) < 1e15 && (std::abs(value) >= 1000 || value == std::round(value));
  return is_whole ? with_commas(std::llround(value)) : fmt::format("{:.4g}", value);
}

double percent_of(double value, double full) {
  return full > 0 ? std::clamp(100 * (value / full), 0.0, 100.0) : 0;
}

double tallest(const Chart& chart) { return std::ranges::max(chart.points, {}, &Chart::Point::value).value; }

std::string labelled_row(std::string_view left, std::string_view right) {
  return fmt::format("<div class=\"row\"><span>{}</span><span>{}</span></div>", markup_text(left),
                     markup_text(right));
}

std::string bar(double value, double full, std::string_view style) {
  return fmt::format("<div class=\"bar {}\" style=\"width:{:.1f}%\"></div>", style, percent_of(value, full));
}

std::string histogram_plot(const Chart& chart) {
  const double full = tallest(chart);
  std::string columns;
  for (const Chart::Point& bucket : chart.points) {
    // The rare late sample is the one that matters, so no bucket that holds anything may vanish.
    const double height = bucket.value > 0 ? std::max(percent_of(bucket.value, full), 2.0) : 0;
    columns += fmt::format("<div{} style=\"height:{:.1f}%\" title=\"From {}: {}\"></div>",
                           chart.limit && bucket.reference > *chart.limit ? " class=\"over\"" : "", height,
                           amount(bucket.reference), amount(bucket.value));
  }
  return fmt::format("<small>Tallest column: {}</small><div class=\"columns\">{}</div>", amount(full),
                     columns) +
         labelled_row(amount(chart.points.front().reference),
                      amount(chart.points.back().reference) + ' ' + chart.unit);
}

std::string bars_plot(const Chart& chart) {
  const double full = tallest(chart);
  std::string markup;
  for (const Chart::Point& point : chart.points) {
    markup += labelled_row(point.label, fmt::format("{} {:.40}", amount(point.value), chart.unit)) +
              bar(point.value, full, chart.limit && point.value > *chart.limit ? "over" : "");
  }
  return markup;
}

/// Each pair has its own scale, since counts of different events differ by orders of magnitude.
std::string pairs_plot(const Chart& chart) {
  std::string markup;
  for (const Chart::Point& point : chart.points) {
    const double full = std::max(point.value, point.reference);
    markup +=
        labelled_row(point.label, fmt::format("{} of {}", amount(point.value), amount(point.reference))) +
        bar(point.value, full, "") + bar(point.reference, full, "reference");
  }
  return markup + fmt::format("<p><small>Measured (blue) against expected (grey){}{}</small></p>",
                              chart.unit.empty() ? "" : ", in ", markup_text(chart.unit));
}

std::string figure_of(const Finding& finding) {
  const Chart& chart = *finding.chart;
  std::string plot = chart.kind == Chart::Kind::histogram ? histogram_plot(chart)
                     : chart.kind == Chart::Kind::pairs   ? pairs_plot(chart)
                                                          : bars_plot(chart);
  if (chart.limit)
    plot +=
        fmt::format("<p><small>Allowed: {} {}</small></p>", amount(*chart.limit), markup_text(chart.unit));
  return fmt::format("<figure><figcaption>{} {}<br><small>{} on CPUs {}</small></figcaption>{}</figure>\n",
                     markup_text(chart.title), badge(name_of(finding.status)), markup_text(finding.probe),
                     finding.cpus.text(), plot);
}

}  // namespace

std::string charts(const Report& report) {
  std::map<std::string_view, std::vector<const Finding*>> by_probe;
  for (const Finding& finding : report.findings) {
    if (finding.chart && !finding.chart->points.empty()) by_probe[finding.probe].push_back(&finding);
  }
  std::string figures;
  size_t left_out = 0;
  for (auto& [probe, findings] : by_probe) {
    std::ranges::stable_sort(findings, std::greater(),
                             [](const Finding* finding) { return gravity(finding->status); });
    const size_t shown = std::min(findings.size(), kChartsPerProbe);
    for (size_t index = 0; index < shown; ++index) figures += figure_of(*findings[index]);
    left_out += findings.size() - shown;
  }
  if (figures.empty()) return {};
  return fmt::format("<h2>Measurements</h2>\n<div class=\"cards\">\n{}</div>\n{}", figures,
                     left_out == 0 ? ""
                                   : fmt::format("<p class=\"faint\">Not drawn, and no worse: {}.</p>\n",
                                                 counted(left_out, "more chart")));
}

std::string cpu_map(const Report& report) {
  std::map<int, const Finding*> gravest;
  for (const Finding& finding : report.findings) {
    for (const int cpu : finding.cpus) {
      const Finding*& held = gravest[cpu];
      if (held == nullptr || gravity(finding.status) > gravity(held->status)) held = &finding;
    }
  }
  std::vector<Core> kinds = report.host.cores;
  if (kinds.empty()) kinds.push_back({.microarchitecture = report.host.cpu, .cpus = report.host.cpus});
  std::string markup = "<h2>CPUs</h2>\n";
  for (const Core& kind : kinds) {
    std::string cells;
    std::map<Status, CpuSet> by_status;
    for (const int cpu : kind.cpus) {
      const Finding* finding = gravest[cpu];
      const Status status = finding == nullptr ? Status::unavailable : finding->status;
      const bool blames_probe = gravity(status) > gravity(Status::pass);
      cells += fmt::format("<span class=\"{0}\" title=\"{0}{1}\">{2}</span>", name_of(status),
                           blames_probe ? ": " + plain_name(finding->probe) : "", cpu);
      by_status[status].insert(cpu);
    }
    std::string legend;
    for (const auto& [status, cpus] : by_status)
      legend += fmt::format(" {} {}", badge(name_of(status)), cpus.text());
    markup += fmt::format(
        "<article><h3>{} <small>{}</small></h3><div class=\"cpus\">{}</div><p><small>Gravest "
        "finding:</small>{}</p></article>\n",
        markup_text(kind.microarchitecture), kind.pmu.empty() ? "no PMU" : "PMU " + markup_text(kind.pmu),
        cells, legend);
  }
  return markup;
}

}  // namespace pmucheck::html
