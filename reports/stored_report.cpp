#include "reports/stored_report.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "reports/document_builder.h"
#include "reports/error.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

[[noreturn]] void refuse_file(std::string_view file_name, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", printable(file_name), cause));
}

void check_bytes(std::string_view text) {
  if (text.size() > kMaxReportBytes) {
    throw InputError(fmt::format("larger than the limit of {} MiB", kMaxReportBytes >> 20));
  }
  if (trim(text).empty()) throw InputError("the file is empty");
  // The JSON library would take the first NUL for the end of the file.
  if (text.find('\0') != std::string_view::npos) {
    throw InputError("not JSON in UTF-8: it holds NUL bytes, as UTF-16 and compressed files do");
  }
}

void check_schema(const Json& document) {
  const auto schema = document.find("schema");
  if (schema == document.end() || !schema->is_number() || *schema < 1) {
    throw InputError("not a pmucheck report: it has no schema number");
  }
  if (*schema > kSchemaVersion) {
    throw InputError(
        fmt::format("schema {} is newer than this release, which reads schema {}; update pmucheck",
                    schema->dump(), kSchemaVersion));
  }
  for (const std::string_view key : {"host", "uses", "causes", "findings"}) {
    const auto part = document.find(key);
    const bool is_list = key == "findings";
    if (part == document.end() || !(is_list ? part->is_array() : part->is_object())) {
      throw InputError(
          fmt::format("not a pmucheck report: it has no '{}' {}", key, is_list ? "array" : "object"));
    }
  }
}

void check_count(size_t count, size_t limit, std::string_view what) {
  if (count > limit) throw InputError(fmt::format("more than the limit of {} {}", limit, what));
}

/// The JSON library does not say where a value of the wrong type is, so this converts one part at a time.
std::string misfit_part(const Json& document) {
  std::string part;
  try {
    for (const auto& [index, finding] : document["findings"].items()) {
      part = "findings[" + index + ']';
      finding.get<Finding>();
    }
    Json partial = Report();
    for (const char* key : {"host", "uses", "causes"}) {
      part = key;
      partial[key] = document[key];
      partial.get<Report>();
    }
  } catch (const std::exception&) {
    return part;
  }
  return "run";
}

Report converted(const Json& document) {
  try {
    return document.get<Report>();
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(fmt::format("a field of {} does not fit the schema: {}", misfit_part(document),
                                 printable(message.substr(message.find(' ') + 1))));
  }
}

Report report_from(const Json& document) {
  check_schema(document);
  check_count(document["uses"].size(), kMaxUses, "uses");
  check_count(document["causes"].size(), kMaxCauses, "causes");
  Report report = converted(document);
  check_count(report.host.cores.size(), kMaxKindsOfCore, "kinds of core");
  for (const UseOutcome& use : report.uses) check_count(use.causes.size(), kMaxCauses, "causes");
  for (const Finding& finding : report.findings) check_count(finding.causes.size(), kMaxCauses, "causes");
  return report;
}

}  // namespace

StoredReport parse_report(std::string_view text, std::string_view file_name, Findings findings) {
  try {
    check_bytes(text);
    Json document = build_document(text, findings);
    Report report = report_from(document);
    return {std::move(report), std::move(document)};
  } catch (const InputError& error) {
    refuse_file(file_name, error.what());
  }
}

StoredReport load_report(const std::string& path, Findings findings) {
  const bool is_standard_input = path == "-";
  const auto close_file = [](FILE* file) { std::fclose(file); };
  const std::unique_ptr<FILE, decltype(close_file)> opened(
      is_standard_input ? nullptr : std::fopen(path.c_str(), "re"));
  FILE* file = is_standard_input ? stdin : opened.get();
  const std::string_view name = is_standard_input ? std::string_view("standard input") : path;
  if (file == nullptr) refuse_file(name, std::strerror(errno));
  std::string text;
  std::array<char, 1 << 16> block;
  while (text.size() <= kMaxReportBytes && std::feof(file) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file));
    if (std::ferror(file) != 0) refuse_file(name, std::strerror(errno));
  }
  return parse_report(text, name, findings);
}

}  // namespace pmucheck
