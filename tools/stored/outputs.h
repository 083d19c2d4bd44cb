#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "reports/formats/formats.h"
#include "tools/commands.h"

namespace pmucheck {

/// Whether standard output is a terminal whose user has not set NO_COLOR.
bool standard_output_takes_colour();

/// Where `--format` and each `-o` send a command's result.
class Destinations {
 public:
  /// Whether an output is this file, under any name.
  bool writes_to(const std::string& path) const;
  /// Throws an InputError if writing would replace this file.
  void protect_input(const std::string& path) const;
  bool standard_output_is_text() const;

 protected:
  struct FormatName {
    std::string_view name;
    std::string_view extension;
  };

  /// Throws an InputError on an unknown format or a file that cannot be written.
  Destinations(const OutputOptions& options, const std::vector<FormatName>& formats);

  /// Tries every output, and then throws an InputError if any failed.
  void write_each(const std::function<std::string(std::string_view format, TextStyle)>& render) const;

 private:
  struct File {
    std::string_view format;
    std::string path;
  };

  std::vector<File> files_;
  std::string_view standard_output_format_;
  bool verbose_;
};

/// The outputs of a command whose result is a `Subject`.
template <typename Subject>
class OutputsOf : public Destinations {
 public:
  using Formats = std::span<const Format<Subject>>;

  OutputsOf(const OutputOptions& options, Formats formats)
      : Destinations(options, names_of(formats)), formats_(formats) {}

  void write(const Subject& subject) const {
    write_each([&](std::string_view format, TextStyle style) {
      return std::ranges::find(formats_, format, &Format<Subject>::name)->render(subject, style);
    });
  }

 private:
  static std::vector<FormatName> names_of(Formats formats) {
    std::vector<FormatName> names;
    for (const auto& format : formats) names.push_back({format.name, format.extension});
    return names;
  }

  Formats formats_;
};

/// The outputs of a report, live or stored. Construct it before probing: it refuses what is bound to fail.
class Outputs : public OutputsOf<Rendering> {
 public:
  explicit Outputs(const OutputOptions& options) : OutputsOf(options, report_formats()) {}

  void write(const Report& report, const Json* stored = nullptr) const { OutputsOf::write({report, stored}); }
};

}  // namespace pmucheck
