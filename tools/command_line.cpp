#include "tools/command_line.h"

#include <CLI/CLI.hpp>

#include "reports/error.h"
#include "reports/text_utils.h"
#include "reports/version.h"
#include "tools/commands.h"

namespace pmucheck {
namespace {

/// Bound directly, an empty value can read as an absent option, and --baseline "$UNSET" would gate nothing.
CLI::Option* add_text(CLI::App& app, const char* name, std::optional<std::string>& text,
                      const std::string& help) {
  return app.add_option_function<std::string>(
      name, [&text](const std::string& value) { text = value; }, help);
}

void add_output_options(CLI::App& app, OutputOptions& options, const std::string& formats) {
  add_text(app, "--format", options.format, formats)->type_name("FORMAT");
  app.add_option("-o,--output", options.files, "Write a file, atomically; repeat it for several formats")
      ->type_name("[FORMAT:]FILE")
      ->allow_extra_args(false);
}

void add_report_options(CLI::App& app, OutputOptions& options, bool& anonymous) {
  add_output_options(app, options, "text, json, junit, tap, markdown, line, prometheus, nfd or html");
  app.add_flag("-v,--verbose", options.verbose, "Add every probe's figures");
  app.add_flag("--anonymous", anonymous, "Leave out the host's name");
}

void add_qualify_options(CLI::App& app, QualifyOptions& options) {
  static const std::map<std::string, double> seconds_in{{"ms", 1e-3}, {"s", 1},    {"m", 60},
                                                        {"min", 60},  {"h", 3600}, {"d", 86400}};
  add_report_options(app, options.output, options.anonymous);
  add_text(app, "--require", options.require, "Uses that must be met, or none (default: counting)")
      ->type_name("USES");
  add_text(app, "--only", options.only, "Run just the probes of these uses, and require them")
      ->type_name("USES");
  app.add_option("--probe", options.probes, "Run just these probes")
      ->type_name("PROBES")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_text(app, "--cpus", options.cpus, "Test just these CPUs, such as 0-3,8")->type_name("LIST");
  add_text(app, "--microarch", options.microarch, "Treat the CPU as this one")->type_name("NAME");
  add_text(app, "--baseline", options.baseline, "Fail on any regression against this report")
      ->type_name("FILE");
  app.add_option("--soak", options.soak_s, "Hunt rare faults for this long, such as 90s, 10m or 2h")
      ->transform(CLI::AsNumberWithUnit(seconds_in).description(""))
      ->type_name("DURATION");
}

void add_tsx_options(CLI::App& app, TsxOptions& options) {
  app.add_option("interval", options.interval_s, "Seconds between reports")->type_name("SECONDS");
  app.add_option("-e,--event", options.events, "Count this event instead; up to four")
      ->type_name("EVENT")
      ->allow_extra_args(false);
  app.add_flag("--csv{-}", options.csv, "Write CSV; --csv=FILE writes it to a file");
  app.add_flag("-F,--force", options.force, "Count even where the transaction events fail their check");
  app.add_flag("--list", options.list, "Describe the events");
  app.footer("Follow a program with: pmucheck tsx [OPTIONS] [interval] -- PROGRAM [ARGS]");
}

/// Takes the followed program off a `tsx` command line, and accepts pcm-tsx's single-dash spellings.
void prepare_tsx_arguments(std::vector<std::string>& arguments, TsxOptions& options) {
  const auto separator = std::ranges::find(arguments, "--");
  if (separator != arguments.end()) {
    options.program.assign(separator + 1, arguments.end());
    if (options.program.empty()) throw InputError("no program follows '--'");
    arguments.erase(separator, arguments.end());
  }
  for (std::string& argument : arguments) {
    if (argument == "-csv" || argument.starts_with("-csv=") || argument == "-force") argument.insert(0, "-");
  }
}

/// The options and commands that would have been valid where parsing stopped.
std::string valid_choices(const CLI::App& root) {
  const auto chosen = root.get_subcommands();
  const CLI::App& app = chosen.empty() ? root : *chosen.front();
  std::string names;
  for (const CLI::Option* option : app.get_options()) names += ", " + option->get_name();
  for (const CLI::App* command : app.get_subcommands({})) names += ", " + command->get_name();
  return "choose from" + names.substr(1);
}

}  // namespace

int run_command_line(int argc, char** argv) {
  CLI::App app("Tells whether this host's performance counters and cycle timers can be trusted.", "pmucheck");
  app.set_version_flag("--version", "pmucheck " + std::string(kVersion));
  app.require_subcommand(0, 1);
  app.footer(
      "Exit status: 0 the required uses are met; 1 one is blocked, or a regression; 2 bad usage or "
      "input; 3 one is unknown.");

  QualifyOptions qualify;
  add_qualify_options(app, qualify);

  std::string format = "text";
  std::optional<std::string> cause;
  CLI::App* list = app.add_subcommand("list", "List the uses and the probes");
  CLI::App* explain = app.add_subcommand("explain", "Explain a cause and its remedy, or list the causes");
  add_text(*explain, "cause", cause, "A cause's id, such as no_pmu")->type_name("CAUSE");
  for (CLI::App* command : {list, explain}) {
    command->add_option("--format", format)
        ->transform(CLI::IsMember({"text", "json", "markdown"}, CLI::ignore_case));
  }

  IdentifyOptions identify_options;
  CLI::App* identify = app.add_subcommand("identify", "Name this host's CPU, or the one in a dump");
  add_text(*identify, "file", identify_options.file, "Output of cpuid -r, or an arm64 /proc/cpuinfo")
      ->type_name("FILE");
  identify->add_option("--format", identify_options.format)
      ->transform(CLI::IsMember({"text", "json"}, CLI::ignore_case));
  add_text(*identify, "--microarch", identify_options.microarch, "Treat the CPU as this one")
      ->type_name("NAME");

  ShowOptions show_options;
  CLI::App* show = app.add_subcommand("show", "Render a stored report");
  show->add_option("report", show_options.report)->required()->type_name("FILE");
  add_text(*show, "--require", show_options.require, "Uses that must be met")->type_name("USES");
  add_report_options(*show, show_options.output, show_options.anonymous);

  DiffOptions diff_options;
  CLI::App* diff = app.add_subcommand("diff", "Compare two reports, and fail on a regression");
  diff->add_option("before", diff_options.before)->required()->type_name("FILE");
  diff->add_option("after", diff_options.after)->required()->type_name("FILE");
  add_output_options(*diff, diff_options.output, "text or json");

  FleetOptions fleet_options;
  CLI::App* fleet = app.add_subcommand("fleet", "Summarise the reports of many hosts");
  fleet->add_option("paths", fleet_options.paths, "Reports, or folders of them")
      ->required()
      ->type_name("PATH");
  add_text(*fleet, "--require", fleet_options.require, "Uses that every host must meet")->type_name("USES");
  add_output_options(*fleet, fleet_options.output, "text, json, csv or html");

  TsxOptions tsx_options;
  CLI::App* tsx = app.add_subcommand("tsx", "Monitor transactional memory, for each core");
  add_tsx_options(*tsx, tsx_options);

  std::vector<std::string> arguments(argv + 1, argv + argc);
  if (!arguments.empty() && arguments.front() == "tsx") prepare_tsx_arguments(arguments, tsx_options);
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError& error) {
    throw InputError(printable(error.what()) + "; " + valid_choices(app));
  } catch (const CLI::ParseError& error) {
    throw InputError(printable(error.what()));
  }
  if (app.get_subcommands().empty()) return static_cast<int>(qualify_command(qualify));
  // A gate such as --require must not be dropped silently because it stood before the command.
  if (!app.parse_order().empty()) {
    throw InputError("put " + app.parse_order().front()->get_name() + " after the command");
  }
  if (tsx_options.csv == "-") tsx_options.csv = "";

  if (*tsx) return tsx_command(tsx_options);
  if (*list) return static_cast<int>(list_command(format));
  if (*explain) return static_cast<int>(explain_command(cause, format));
  if (*identify) return static_cast<int>(identify_command(identify_options));
  if (*show) return static_cast<int>(show_command(show_options));
  if (*diff) return static_cast<int>(diff_command(diff_options));
  return static_cast<int>(fleet_command(fleet_options));
}

}  // namespace pmucheck
