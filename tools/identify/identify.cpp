#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "probes/cpu/dump.h"
#include "probes/host/unique_fd.h"
#include "reports/error.h"
#include "reports/json.h"
#include "reports/text_utils.h"
#include "tools/commands.h"

namespace pmucheck {
namespace {

std::string read_dump(const std::string& path) {
  const UniqueFd file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw InputError(std::strerror(errno));
  std::string text;
  if (struct stat status{}; fstat(file.get(), &status) == 0) {
    text.reserve(std::min(static_cast<size_t>(status.st_size), kLargestDumpBytes));
  }
  std::array<char, 65536> block;
  while (const ssize_t length = read(file.get(), block.data(), block.size())) {
    if (length < 0) throw InputError(std::strerror(errno));
    text.append(block.data(), static_cast<size_t>(length));
    if (text.size() > kLargestDumpBytes) {
      throw InputError(fmt::format("larger than the {} MiB limit for a CPU dump", kLargestDumpBytes >> 20));
    }
  }
  return text;
}

CpuSurvey survey_dump(const std::string& path) {
  try {
    return parse_cpu_dump(read_dump(path));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", printable(path), error.what()));
  }
}

std::optional<std::string_view> core_kind_id(CoreKind kind) {
  switch (kind) {
    case CoreKind::performance: return "performance";
    case CoreKind::efficiency: return "efficiency";
    case CoreKind::low_power: return "low_power";
    case CoreKind::any: break;
  }
  return std::nullopt;
}

std::string_view tick_semantics_id(TickSemantics semantics) {
  switch (semantics) {
    case TickSemantics::conditional: return "conditional";
    case TickSemantics::taken: return "taken";
    case TickSemantics::all: break;
  }
  return "all";
}

struct RrSupportWords {
  std::string_view id;
  std::string_view phrase;
};

RrSupportWords words_for(RrSupport support) {
  switch (support) {
    case RrSupport::yes: return {"yes", "knows this CPU"};
    case RrSupport::misidentified: return {"misidentified", "mistakes this CPU for another"};
    case RrSupport::rejected: return {"rejected", "refuses this CPU"};
    case RrSupport::unknown: break;
  }
  return {"unknown", "does not know this CPU"};
}

Json ticks_json(const CoreDesign& design) {
  if (design.tick_event == 0) return nullptr;
  const auto event = [](uint64_t config) { return config == 0 ? Json() : Json(config); };
  return {{"event", design.tick_event},
          {"minus_event", event(design.minus_ticks_event)},
          {"llsc_event", event(design.llsc_event)},
          {"branches", tick_semantics_id(design.semantics)},
          {"skid_allowance", design.skid_allowance_ticks}};
}

Json core_json(const SurveyedCore& core) {
  const CoreIdentity& identity = core.identity;
  Json json = {{"microarchitecture", nullptr},
               {"cpus", core.cpus.text()},
               {"kind", core_kind_id(identity.kind)},
               {"rr_support", words_for(RrSupport::unknown).id},
               {"rr_microarch", nullptr},
               {"ticks", nullptr}};
  if (const Microarchitecture* entry = identity.entry) {
    json["microarchitecture"] = entry->name;
    json["rr_support"] = words_for(entry->rr_support).id;
    if (!entry->design->rr_name.empty()) json["rr_microarch"] = entry->design->rr_name;
    json["ticks"] = ticks_json(*entry->design);
  }
  if (identity.vendor == Vendor::arm) {
    json["implementer"] = identity.family;
    json["part"] = identity.model;
    json["variant"] = identity.stepping >> 4;
    json["revision"] = identity.stepping & 0xf;
  } else {
    json["vendor"] = printable(identity.vendor_name);
    json["family"] = identity.family;
    json["model"] = identity.model;
    json["stepping"] = identity.stepping;
    json["brand"] = core.brand.empty() ? Json() : Json(printable(core.brand));
  }
  return json;
}

void print_survey_json(const CpuSurvey& survey) {
  Json cores = Json::array();
  for (const SurveyedCore& core : survey.cores) cores.push_back(core_json(core));
  const Json json = {{"hypervisor", survey.hypervisor}, {"tsc_hz", survey.tsc_hz}, {"cores", cores}};
  fmt::print("{}\n", json.dump(2));
}

std::string signature_text(const CoreIdentity& identity) {
  if (identity.vendor == Vendor::arm) {
    return fmt::format("implementer {:#04x}, part {:#05x}, r{}p{}", identity.family, identity.model,
                       identity.stepping >> 4, identity.stepping & 0xf);
  }
  return fmt::format("{}, family {:#x}, model {:#x}, stepping {}", printable(trim(identity.vendor_name)),
                     identity.family, identity.model, identity.stepping);
}

std::string ticks_text(const CoreDesign& design) {
  if (design.tick_event == 0) return "no known event";
  const std::string minus =
      design.minus_ticks_event == 0 ? "" : fmt::format(" less {:#x}", design.minus_ticks_event);
  return fmt::format("{} branches, event {:#x}{}, skid up to {}", tick_semantics_id(design.semantics),
                     design.tick_event, minus, with_commas(design.skid_allowance_ticks));
}

std::string rr_text(const Microarchitecture& entry, bool forced) {
  const std::string_view rr_name = entry.design->rr_name;
  const bool usable = !rr_name.empty() && entry.rr_support != RrSupport::rejected;
  if (usable && forced) return fmt::format("pass --microarch '{}'", rr_name);
  const std::string_view phrase = words_for(entry.rr_support).phrase;
  if (usable && entry.rr_support != RrSupport::yes)
    return fmt::format("{}; pass --microarch '{}'", phrase, rr_name);
  return std::string(phrase);
}

void print_survey_text(const CpuSurvey& survey, bool forced) {
  const auto print_fact = [](std::string_view label, std::string_view value) {
    fmt::print("  {:<11}{}\n", label, value);
  };
  for (const auto& [identity, brand, cpus] : survey.cores) {
    fmt::print("{}{}\n", identity.name(),
               forced ? " (forced)" : (identity.entry == nullptr ? " (not in the table)" : ""));
    const auto kind = core_kind_id(identity.kind);
    print_fact("CPUs", kind ? fmt::format("{} ({})", cpus.text(), *kind) : cpus.text());
    if (!brand.empty()) print_fact("Brand", printable(brand));
    print_fact("Signature", signature_text(identity));
    if (identity.entry != nullptr) {
      print_fact("Ticks", ticks_text(*identity.entry->design));
      print_fact("rr", rr_text(*identity.entry, forced));
    }
  }
  if (survey.hypervisor) fmt::print("Hypervisor   {}\n", *survey.hypervisor);
  if (survey.tsc_hz)
    fmt::print("TSC          {:.3f} MHz, as stated\n", static_cast<double>(*survey.tsc_hz) / 1e6);
}

}  // namespace

ExitStatus identify_command(const IdentifyOptions& options) {
  const Microarchitecture* forced =
      options.microarch ? &microarchitecture_named(*options.microarch) : nullptr;
  CpuSurvey survey = options.file ? survey_dump(*options.file) : survey_allowed_cpus();
  if (forced != nullptr) {
    for (SurveyedCore& core : survey.cores) core.identity.entry = forced;
  }
  if (options.format == "json") {
    print_survey_json(survey);
  } else {
    print_survey_text(survey, forced != nullptr);
  }
  return ExitStatus::met;
}

}  // namespace pmucheck
