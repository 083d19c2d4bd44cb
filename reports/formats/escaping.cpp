#include "reports/formats/escaping.h"

#include <cctype>

#include "reports/text_utils.h"

namespace pmucheck {
namespace {

std::string with_prefix_before(std::string_view specials, char prefix, std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (specials.find(letter) != std::string_view::npos) escaped += prefix;
    escaped += letter;
  }
  return escaped;
}

}  // namespace

std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string markdown_text(std::string_view text) {
  const std::string marked = with_prefix_before("\\`*[]<>|&#~$@", '\\', text);
  // An underscore inside a word is no emphasis, and ids stay searchable if it is left alone.
  const auto is_letter = [&](size_t place) {
    return place < marked.size() && std::isalnum(static_cast<unsigned char>(marked[place])) != 0;
  };
  std::string escaped;
  for (size_t place = 0; place < marked.size(); ++place) {
    if (marked[place] == '_' && !(is_letter(place - 1) && is_letter(place + 1))) escaped += '\\';
    escaped += marked[place];
  }
  return escaped;
}

std::string csv_field(std::string_view text) {
  const bool looks_like_formula = trim(text).find_first_of("=+-@") == 0;
  return (looks_like_formula ? "\"'" : "\"") + with_prefix_before("\"", '"', text) + '"';
}

std::string metric_label(std::string_view text) { return '"' + with_prefix_before("\\\"", '\\', text) + '"'; }

std::string plain_name(std::string_view text) {
  constexpr size_t kMaxLetters = 40;
  std::string name = lower_case(text.substr(0, kMaxLetters));
  for (char& letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  }
  const size_t first = name.find_first_not_of('_');
  return first == std::string::npos ? "unnamed" : name.substr(first, name.find_last_not_of('_') - first + 1);
}

std::string json_text(const Json& json) {
  // Escaping everything beyond ASCII keeps a host's text from acting on a terminal.
  return json.dump(1, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace pmucheck
