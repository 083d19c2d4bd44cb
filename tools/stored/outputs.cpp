#include "tools/stored/outputs.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "fixtures/atomic_file.h"
#include "reports/error.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

/// Also for files that do not exist yet. Devices such as /dev/null can take any number of outputs.
bool are_one_file(const std::string& left, const std::string& right) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (fs::exists(left, ignored))
    return fs::is_regular_file(left, ignored) && fs::equivalent(left, right, ignored);
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  return !fs::exists(right, ignored) && resolved(left) == resolved(right);
}

}  // namespace

bool standard_output_takes_colour() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  return isatty(STDOUT_FILENO) == 1 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

Destinations::Destinations(const OutputOptions& options, const std::vector<FormatName>& formats)
    : verbose_(options.verbose) {
  const auto format_named = [&](const std::string& name) {
    std::vector<std::string_view> names;
    for (const FormatName& format : formats) {
      if (format.name == lower_case(name)) return format.name;
      names.push_back(format.name);
    }
    throw InputError(
        fmt::format("unknown format '{}'; choose from {}", printable(name), fmt::join(names, ", ")));
  };
  const std::string_view chosen = format_named(options.format.value_or("text"));
  for (const std::string& output : options.files) {
    File file{chosen, output};
    // Only a plain word before the colon is a format, so report-12:00.json is a file.
    const size_t colon = lower_case(output).find_first_not_of("abcdefghijklmnopqrstuvwxyz");
    if (colon != std::string::npos && colon > 0 && output[colon] == ':') {
      file = {format_named(output.substr(0, colon)), output.substr(colon + 1)};
    } else if (!options.format && output != "-") {
      const std::string extension = lower_case(std::filesystem::path(output).extension().native());
      const auto format = std::ranges::find(formats, extension, &FormatName::extension);
      file.format = format == formats.end() ? "json" : format->name;
    }
    if (file.path == "-" || file.path == "/dev/stdout") {
      if (!standard_output_format_.empty()) throw InputError("two outputs go to standard output");
      standard_output_format_ = file.format;
      continue;
    }
    require_writable(file.path);
    if (writes_to(file.path)) throw InputError(fmt::format("two outputs go to '{}'", printable(file.path)));
    files_.push_back(std::move(file));
  }
  if (standard_output_format_.empty()) standard_output_format_ = files_.empty() ? chosen : "text";
}

bool Destinations::writes_to(const std::string& path) const {
  return std::ranges::any_of(files_, [&](const File& file) { return are_one_file(file.path, path); });
}

void Destinations::protect_input(const std::string& path) const {
  if (writes_to(path == "-" ? "/dev/stdin" : path)) {
    throw InputError(fmt::format("'{}' is an input; write to another file", printable(path)));
  }
}

bool Destinations::standard_output_is_text() const { return standard_output_format_ == "text"; }

void Destinations::write_each(const std::function<std::string(std::string_view, TextStyle)>& render) const {
  std::vector<std::string> errors;
  for (const File& file : files_) {
    try {
      write_atomically(file.path, render(file.format, {.verbose = verbose_}));
    } catch (const InputError& error) {
      errors.emplace_back(error.what());
    }
  }
  // Last, so that a closed pipe costs no file.
  const std::string text = render(standard_output_format_, {standard_output_takes_colour(), verbose_});
  if (std::fflush(stdout) != 0 || !write_all(STDOUT_FILENO, text)) {
    errors.push_back(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
  if (!errors.empty()) throw InputError(fmt::to_string(fmt::join(errors, "; ")));
}

}  // namespace pmucheck
