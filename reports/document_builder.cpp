#include "reports/document_builder.h"

#include <fmt/format.h>

#include <vector>

#include "reports/error.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

/// Ahead of the parser, which would need a second to reach the end of the largest file.
void check_nesting(std::string_view text) {
  size_t depth = 0;
  for (size_t place = 0; place < text.size(); ++place) {
    const char letter = text[place];
    if (letter == '"') {
      for (++place; place < text.size() && text[place] != '"'; ++place) {
        if (text[place] == '\\') ++place;
      }
    } else if ((letter == ']' || letter == '}') && depth > 0) {
      --depth;
    } else if ((letter == '[' || letter == '{') && ++depth > kMaxReportDepth) {
      throw InputError(fmt::format("nested deeper than the limit of {} levels", kMaxReportDepth));
    }
  }
}

/// Receives nlohmann's SAX events. Its own tree builder has no limits, lets the last of two equal keys
/// win in silence, and cannot leave out a subtree without allocating it.
class DocumentBuilder {
 public:
  DocumentBuilder(Json& document, size_t text_bytes, Findings findings)
      : next_(&document), text_bytes_(text_bytes), findings_(findings) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  bool number_unsigned(uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool binary(const Json::binary_t& value) { return add(value); }

  bool string(const std::string& value) {
    if (at_cpu_list_ && !skipping()) count_cpus(value);
    return add(value);
  }

  bool key(const std::string& name) {
    if (skipping()) return true;
    const auto [entry, is_new] = open_.back()->get_ref<Json::object_t&>().try_emplace(name);
    if (!is_new) throw InputError(fmt::format("the key '{:.80}' appears twice", printable(name)));
    next_ = &entry->second;
    at_cpu_list_ = name == "cpus";
    at_findings_ = depth_ == 1 && name == "findings";
    return true;
  }

  bool start_object(size_t /*size*/) { return enter(Json::value_t::object); }
  bool end_object() { return leave(); }
  bool end_array() { return leave(); }

  bool start_array(size_t /*size*/) {
    const bool skip = at_findings_ && findings_ == Findings::skip;
    enter(Json::value_t::array);
    if (skip) open_.pop_back();
    return true;
  }

  bool parse_error(size_t bytes_read, const std::string& /*token*/, const Json::exception& error) const {
    if (bytes_read > text_bytes_) throw InputError("the JSON is cut short");
    // The library's message starts with its own error code, and ends with any amount of the input.
    const std::string_view message = error.what();
    throw InputError(fmt::format("not JSON: {}", printable(message.substr(message.find(' ') + 1, 200))));
  }

 private:
  bool skipping() const { return depth_ > open_.size(); }

  Json& place() {
    at_cpu_list_ = at_findings_ = false;
    return !open_.empty() && open_.back()->is_array() ? open_.back()->emplace_back() : *next_;
  }

  bool add(const auto& value) {
    if (!skipping()) place() = value;
    return true;
  }

  bool enter(Json::value_t container) {
    if (!skipping()) open_.push_back(&(place() = Json(container)));
    ++depth_;
    return true;
  }

  bool leave() {
    if (!skipping()) open_.pop_back();
    --depth_;
    return true;
  }

  void count_cpus(std::string_view list) {
    if (const auto cpus = CpuSet::parse(list)) listed_cpus_ += cpus->size();
    if (listed_cpus_ > kMaxListedCpus) {
      throw InputError(fmt::format("its CPU lists hold more than the limit of {} CPUs in all",
                                   with_commas(kMaxListedCpus)));
    }
  }

  std::vector<Json*> open_;  ///< The containers being filled, outermost first. Skipped ones are absent.
  Json* next_;               ///< Where the next value goes, unless it goes in an array.
  size_t text_bytes_;
  Findings findings_;
  size_t depth_ = 0;
  size_t listed_cpus_ = 0;
  bool at_cpu_list_ = false;
  bool at_findings_ = false;
};

}  // namespace

Json build_document(std::string_view text, Findings findings) {
  check_nesting(text);
  Json document;
  DocumentBuilder builder(document, text.size(), findings);
  Json::sax_parse(text.data(), text.data() + text.size(), &builder);
  return document;
}

}  // namespace pmucheck
