#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/rules.h"

// What each command is asked to do. Commands throw an InputError on bad usage or input.
namespace pmucheck {

struct OutputOptions {
  std::optional<std::string> format;  ///< --format
  std::vector<std::string> files;     ///< Each -o, as FILE or FORMAT:FILE.
  bool verbose = false;
};

struct QualifyOptions {
  OutputOptions output;
  std::optional<std::string> require;
  std::optional<std::string> only;
  std::vector<std::string> probes;
  std::optional<std::string> cpus;
  std::optional<std::string> microarch;
  std::optional<std::string> baseline;
  std::optional<double> soak_s;
  bool anonymous = false;
};

struct ShowOptions {
  OutputOptions output;
  std::string report;
  std::optional<std::string> require;
  bool anonymous = false;
};

struct DiffOptions {
  OutputOptions output;
  std::string before;
  std::string after;
};

struct FleetOptions {
  OutputOptions output;
  std::vector<std::string> paths;
  std::optional<std::string> require;
};

struct IdentifyOptions {
  std::string format = "text";
  std::optional<std::string> file;
  std::optional<std::string> microarch;
};

struct TsxOptions {
  std::optional<double> interval_s;
  std::vector<std::string> events;
  std::optional<std::string> csv;  ///< Empty for standard output.
  bool force = false;
  bool list = false;
  std::vector<std::string> program;
};

ExitStatus qualify_command(const QualifyOptions& options);
ExitStatus show_command(const ShowOptions& options);
ExitStatus diff_command(const DiffOptions& options);
ExitStatus fleet_command(const FleetOptions& options);
ExitStatus identify_command(const IdentifyOptions& options);
ExitStatus list_command(const std::string& format);
ExitStatus explain_command(const std::optional<std::string>& cause, const std::string& format);
/// Returns the exit status of the program that it followed, if any.
int tsx_command(const TsxOptions& options);

}  // namespace pmucheck
