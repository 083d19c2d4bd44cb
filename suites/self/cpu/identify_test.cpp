#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <sstream>

#include "probes/cpu/dump.h"
#include "probes/host/affinity.h"
#include "reports/error.h"
#include "reports/json.h"
#include "reports/text_utils.h"
#include "suites/self/cpu/dumps.h"
#include "suites/self/support/command.h"

namespace pmucheck {
namespace {

using testing::HasSubstr;

constexpr uint32_t kIceLakeServerSignature = 0x606a6;
constexpr uint32_t kAlderLakeSignature = 0x90672;

std::string alder_lake_dump() {
  std::string text;
  for (int cpu = 0; cpu < 4; ++cpu) {
    text += cpuid_block(cpu, "GenuineIntel", kAlderLakeSignature,
                        {eax_leaf(0x1a, cpu % 2 == 0 ? 0x2000'0001 : 0x4000'0001)});
  }
  return text;
}

class Identify : public testing::Test {
 protected:
  CommandResult run_on_text(std::string_view dump, const std::string& options = "") {
    workspace.write("dump", dump);
    return workspace.run("pmucheck identify dump " + options);
  }

  Json json_from(const std::string& arguments) {
    const CommandResult result = workspace.run("pmucheck identify --format json " + arguments);
    EXPECT_EQ(result.status, 0) << result;
    return Json::parse(result.out);
  }

  Json json_of(std::string_view dump, const std::string& options = "") {
    workspace.write("dump", dump);
    return json_from("dump " + options);
  }

  Workspace workspace;
};

TEST_F(Identify, ListsEachKindOfCoreInOrderOfFirstAppearance) {
  const Json json = json_of(alder_lake_dump());
  EXPECT_TRUE(json.at("hypervisor").is_null() && json.at("tsc_hz").is_null());
  const Json& cores = json.at("cores");
  ASSERT_EQ(cores.size(), 2U);
  EXPECT_EQ(cores[0]["microarchitecture"], "Intel Alder Lake (Gracemont)");
  EXPECT_EQ(cores[0]["cpus"], "0,2");
  EXPECT_EQ(cores[0]["ticks"]["event"], 0x7ec4);
  EXPECT_EQ(cores[1]["microarchitecture"], "Intel Alder Lake (Golden Cove)");
  EXPECT_EQ(cores[1]["ticks"]["event"], 0x11c4);
  EXPECT_EQ(cores[1]["model"], 0x97);
}

TEST_F(Identify, ReadsArmCpuinfo) {
  const Json cores = json_of(cpuinfo_block(0, 0x41, 0xd0c) + cpuinfo_block(1, 0x41, 0xfff)).at("cores");
  ASSERT_EQ(cores.size(), 2U);
  EXPECT_EQ(cores[0]["microarchitecture"], "Arm Neoverse N1");
  EXPECT_EQ(cores[0]["ticks"]["branches"], "all");
  EXPECT_EQ(cores[0]["implementer"], 0x41);
  EXPECT_TRUE(cores[1].at("microarchitecture").is_null());
  EXPECT_EQ(cores[1]["part"], 0xfff);
}

TEST_F(Identify, DoesNotNameAnotherVendorsSignature) {
  EXPECT_TRUE(json_of(cpuid_block(0, "AuthenticAMD", kIceLakeServerSignature))["cores"][0]
                  .at("microarchitecture")
                  .is_null());
}

TEST_F(Identify, TellsWhichEntryToPassWhereRrMistakesTheCpu) {
  constexpr uint32_t kTurin = 0xb00f21;
  EXPECT_THAT(run_on_text(cpuid_block(0, "AuthenticAMD", kTurin)).out,
              HasSubstr("mistakes this CPU for another; pass --microarch 'AMD Zen 5'"));
}

TEST_F(Identify, SeesThroughAnImitationOfHyperVAndPrefersItsFrequency) {
  const Json json = json_of(cpuid_block(0, "GenuineIntel", kIceLakeServerSignature,
                                        {{{0x15, 0}, {2, 208, 25'000'000}},
                                         hypervisor_leaf(0x4000'0000, 0x4000'000a, "Microsoft Hv"),
                                         hypervisor_leaf(0x4000'0100, 0x4000'0110, "KVMKVMKVM"),
                                         eax_leaf(0x4000'0110, 2'000'001)}));
  EXPECT_EQ(json["hypervisor"], "KVM");
  EXPECT_EQ(json["tsc_hz"], 2'000'001'000);
}

// Field cases dpdk-cpuid15-truncation and dpdk-rounds-to-10mhz.
TEST_F(Identify, NeitherTruncatesNorRoundsAFractionalCrystalRatio) {
  const Json json = json_of(
      cpuid_block(0, "GenuineIntel", kIceLakeServerSignature, {{{0x15, 0}, {1000, 2893, 1'000'000'000}}}));
  EXPECT_EQ(json["tsc_hz"], 2'893'000'000);
}

TEST_F(Identify, IgnoresLeavesBeyondTheAdvertisedMaximum) {
  const Json json = json_of(cpuid_block(
      0, "GenuineIntel", kIceLakeServerSignature,
      {hypervisor_leaf(0x4000'0000, 0x4000'0001, "KVMKVMKVM"), eax_leaf(0x4000'0010, 2'000'000)}));
  EXPECT_TRUE(json.at("tsc_hz").is_null());
}

TEST_F(Identify, CoversEveryAllowedCpuOfThisHost) {
  CpuSet covered;
  const Json json = json_from("");
  for (const Json& core : json.at("cores"))
    covered = covered | *CpuSet::parse(core["cpus"].get<std::string>());
  EXPECT_EQ(covered.text(), allowed_cpus().text());
}

TEST_F(Identify, KeepsADumpsTextFromActingOnTheTerminal) {
  const CommandResult result = run_on_text(cpuid_block(0, "\x1b[2J\xff", kIceLakeServerSignature));
  EXPECT_THAT(result.out, testing::AllOf(HasSubstr("\\x1b[2J\\xff"), testing::Not(HasSubstr("\x1b"))));
  EXPECT_EQ(run_on_text(cpuid_block(0, "\xff", 0), "--format json").status, 0);
}

TEST_F(Identify, NamesTheLineOfBadInput) {
  const std::string block = cpuid_block(0, "GenuineIntel", kIceLakeServerSignature);
  const std::pair<std::string, const char*> cases[] = {
      {"", "line 1: the file is empty"},
      {"\n\n{\"schema\": 1}\n", "line 3: expected the output of `cpuid -r`"},
      {block.substr(0, block.size() - 3), "line 5: expected a leaf"},
      {block.substr(0, block.find("   0x80000000")), "line 3: CPU 0 ends without leaf 0x80000000"},
      {block + block, "line 6: expected each CPU once"},
      {"CPU 99999999:\n", "line 1: expected a CPU number"},
      {"processor : 0\nvendor_id : GenuineIntel\n", "line 2: expected an arm64 CPU"},
      {"processor : 0\nCPU implementer : 0x41\n\n", "line 2: CPU 0 ends without 'cpu variant'"},
      {"processor : 0\nCPU part : 0x1d0c\n", "line 2: expected a number up to 0xfff"},
  };
  for (const auto& [dump, message] : cases) {
    const CommandResult result = run_on_text(dump);
    EXPECT_EQ(result.status, 2) << dump;
    EXPECT_THAT(result.err, HasSubstr(std::string("dump: ") + message));
  }
}

TEST_F(Identify, NamesAFileThatItCannotRead) {
  EXPECT_THAT(workspace.run("pmucheck identify absent").err, HasSubstr("absent: No such file"));
  EXPECT_THAT(workspace.run("pmucheck identify .").err, HasSubstr("Is a directory"));
  EXPECT_THAT(workspace.run("pmucheck identify - </dev/zero").err, HasSubstr("64 MiB limit"));
}

TEST_F(Identify, ForcesAnEntry) {
  EXPECT_EQ(json_of(alder_lake_dump(), "--microarch zen3")["cores"][1]["microarchitecture"], "AMD Zen 3");
  const CommandResult ambiguous = run_on_text(alder_lake_dump(), "--microarch sky");
  EXPECT_EQ(ambiguous.status, 2);
  EXPECT_THAT(ambiguous.err,
              testing::AllOf(HasSubstr("ambiguous"), HasSubstr("Intel Skylake"), HasSubstr("Skymont")));
  EXPECT_THAT(run_on_text(alder_lake_dump(), "--microarch z80").err, HasSubstr("Arm Neoverse N1"));
}

TEST(CpuTable, MatchesNamesAsRrDoesButPrefersWholeOnes) {
  const std::pair<const char*, const char*> cases[] = {
      {"zen", "AMD Zen"},
      {"ZEN+", "AMD Zen+"},
      {"icelake", "Intel Ice Lake (Sunny Cove)"},
      {"Intel Alder Lake", "Intel Alder Lake (Golden Cove)"},
      {"cascade", "Intel Cascade Lake"},
      {"cortex a76", "Arm Cortex-A76"},
  };
  for (const auto& [wanted, name] : cases) EXPECT_EQ(microarchitecture_named(wanted).name, name);
  EXPECT_THROW(microarchitecture_named(" "), InputError);
}

TEST(CpuTable, HasNoRowThatAnEarlierOneHides) {
  for (const Microarchitecture& row : microarchitectures()) {
    CoreIdentity core{
        .vendor = row.vendor, .family = row.family, .stepping = row.first_stepping, .kind = row.kind};
    bool reached = false;
    for (core.model = row.first_model; core.model <= row.last_model; ++core.model) {
      reached = reached || find_microarchitecture(core) == &row;
    }
    EXPECT_TRUE(reached) << row.name;
    EXPECT_EQ(microarchitecture_named(row.name).name, row.name);
    if (row.rr_support == RrSupport::yes) {
      EXPECT_TRUE(row.design->tick_event != 0 && row.design->skid_allowance_ticks > 0) << row.name;
      EXPECT_EQ(microarchitecture_named(row.design->rr_name).design->tick_event, row.design->tick_event)
          << row.name;
    }
  }
}

std::string names_and_cpus(const CpuSurvey& survey) {
  std::string text;
  for (const SurveyedCore& core : survey.cores) text += core.identity.name() + " " + core.cpus.text() + "\n";
  return text;
}

TEST(CpuDump, ReadsTheSameInAnyCaseAndLineEnding) {
  std::mt19937 random(1);
  for (const std::string& dump :
       {alder_lake_dump(), cpuinfo_block(0, 0x41, 0xd05) + cpuinfo_block(1, 0x61, 0x23)}) {
    for (int trial = 0; trial < 100; ++trial) {
      std::string retyped = trial % 2 == 0 ? "\xef\xbb\xbf" : "";
      for (const char letter : dump) {
        if (letter == '\n') retyped += std::array{"", "\r", " \n", "\r\n\t\r"}[random() % 4];
        retyped += static_cast<char>(random() % 2 == 0 ? std::toupper(letter) : std::tolower(letter));
      }
      ASSERT_EQ(names_and_cpus(parse_cpu_dump(retyped)), names_and_cpus(parse_cpu_dump(dump))) << retyped;
    }
  }
}

TEST(CpuDump, RejectsEveryTruncationOfACpu) {
  for (const std::string& dump :
       {cpuid_block(0, "GenuineIntel", kAlderLakeSignature), cpuinfo_block(0, 0x41, 0xd0c)}) {
    for (size_t length = 0; length < trim(dump).size(); ++length) {
      EXPECT_THROW(parse_cpu_dump(dump.substr(0, length)), InputError) << dump.substr(0, length);
    }
  }
}

TEST(CpuDump, AnswersDamageWithCoresOrALineNumber) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string dump = trial % 2 == 0 ? alder_lake_dump() : cpuinfo_block(0, 0x41, 0xd0c);
    dump.replace(random() % dump.size(), random() % 4, random() % 3, static_cast<char>(random()));
    try {
      EXPECT_FALSE(parse_cpu_dump(dump).cores.empty());
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), testing::StartsWith("line "));
    }
  }
}

/// Dumps that other people published, with an independent decoder's reading of each. Their licences keep
/// them outside the repository.
class PublishedDumps : public Identify {
 protected:
  using Row = std::map<std::string, std::string>;

  void SetUp() override {
    if (!std::filesystem::exists(folder / "expected.tsv")) GTEST_SKIP() << "no published dumps in " << folder;
  }

  /// Calls `check` with each expected row, the whole answer for its file, and the core that it describes.
  void for_each_core(const std::string& table, const std::string& dumps, const auto& check) {
    std::istringstream text(file_text(folder / table));
    std::string heading;
    std::getline(text, heading);
    std::map<std::string, size_t> cores_seen;
    for (std::string line; std::getline(text, line);) {
      std::istringstream cells(line);
      Row row;
      for (const std::string_view column : split(heading, '\t'))
        std::getline(cells, row[std::string(column)], '\t');
      SCOPED_TRACE(row["file"]);
      const Json json = json_from("'" + (folder / dumps / row["file"]).string() + "'");
      ASSERT_EQ(json["cores"].size(), std::stoul(row["kinds_in_file"]));
      check(row, json, json["cores"].at(cores_seen[row["file"]]++));
    }
    EXPECT_FALSE(cores_seen.empty());
  }

  static void expect_words_in(const Json& name, std::string words) {
    std::ranges::replace(words, '-', ' ');
    for (const std::string_view word : split(words, ' '))
      EXPECT_THAT(name.dump(), HasSubstr(std::string(word)));
  }

  const std::filesystem::path folder = source_root / "../shared/data";
};

TEST_F(PublishedDumps, X86) {
  const Row hypervisors = {{"", "unknown"},
                           {"KVMKVMKVM", "KVM"},
                           {"VMwareVMware", "VMware"},
                           {"XenVMMXenVMM", "Xen"},
                           {"Microsoft Hv", "Hyper-V"}};
  for_each_core("expected.tsv", "cpuid", [&](Row& row, const Json& json, const Json& core) {
    for (const char* key : {"family", "model", "stepping"}) EXPECT_EQ(core[key].dump(), row[key]) << key;
    EXPECT_EQ(core["vendor"], row["vendor"]);
    EXPECT_EQ(core["brand"], row["brand"]);
    EXPECT_EQ(core["microarchitecture"].is_null(), contains(row["file"], "t2a-template"));
    expect_words_in(core["microarchitecture"], row["uarch"].substr(0, row["uarch"].find('{')));
    EXPECT_EQ(json["hypervisor"],
              row["hypervisor_bit"] == "1" ? Json(hypervisors.at(row["hypervisor_id"])) : Json());
    const std::string khz = row["tsc_khz_0x40000010"] + row["xen_tsc_khz"];
    const std::string hz = khz.empty() ? row["tsc_hz_0x15"] : khz + "000";
    EXPECT_EQ(json["tsc_hz"].dump(), hz.empty() ? "null" : hz);
  });
}

TEST_F(PublishedDumps, Arm64) {
  for_each_core("arm64/expected.tsv", "arm64/cpuinfo", [](Row& row, const Json&, const Json& core) {
    for (const char* key : {"implementer", "part", "variant", "revision"}) {
      EXPECT_EQ(core[key], *parse_integer(row[key])) << key;
    }
    EXPECT_EQ(core["cpus"], row["processors"]);
    expect_words_in(core["microarchitecture"], row["core_name"]);
  });
}

}  // namespace
}  // namespace pmucheck
