#include "reports/formats/formats.h"

#include <fmt/format.h>

#include <array>

#include "reports/error.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

std::string render_json(const Rendering& rendering) {
  // Escaping everything beyond ASCII keeps a host's text from acting on a terminal.
  const auto dump = [](const Json& json) { return json.dump(1, ' ', true, Json::error_handler_t::replace); };
  return (rendering.stored != nullptr ? dump(*rendering.stored) : dump(rendering.report)) + '\n';
}

constexpr auto kFormats = std::to_array<Format>({
    {"text", ".txt", [](const Rendering& what) { return render_text(what.report, what.style); }},
    {"json", ".json", render_json},
});

}  // namespace

std::span<const Format> formats() { return kFormats; }

const Format& format_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Format& format : kFormats) {
    if (format.name == lower_case(name)) return format;
    names.push_back(format.name);
  }
  throw InputError(
      fmt::format("unknown format '{}'; choose from {}", printable(name), fmt::join(names, ", ")));
}

}  // namespace pmucheck
