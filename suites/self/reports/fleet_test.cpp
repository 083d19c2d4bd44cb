#include "suites/self/reports/stored_test.h"

namespace pmucheck {
namespace {

class FleetCommand : public StoredTest {
 protected:
  FleetCommand() {
    store("fleet/a.json", sample_report("a"));
    store("fleet/rack/b.json", sample_report("b"));
    Report upgraded = undercounting_report("c");
    upgraded.host.kernel = "6.12.3";
    store("fleet/c.json", upgraded);
  }

  Json summary(const std::string& paths = "fleet") const {
    return Json::parse(run("pmucheck fleet --format json " + paths).out);
  }
};

TEST_F(FleetCommand, GroupsHostsAndRanksCauses) {
  Report guest = sample_report("d");
  guest.host.hypervisor = "KVM";
  store("fleet/d.json", guest);
  Json fleet = summary("fleet ./fleet/a.json");
  EXPECT_EQ(fleet["hosts"], 4);
  EXPECT_EQ(fleet["groups"].size(), 3);
  EXPECT_EQ(fleet["uses"]["counting"]["ready"], 3);
  EXPECT_EQ(fleet["causes"][0]["cause"], "no_tsx");
  EXPECT_EQ(fleet["causes"][0]["hosts"], 4);
  EXPECT_EQ(fleet["causes"][1]["hosts"], 1);
}

TEST_F(FleetCommand, SinglesOutTheHostUnlikeItsPeersAndWhatElseDiffers) {
  EXPECT_THAT(run("pmucheck fleet fleet").out,
              testing::ContainsRegex("c, against 2 peers.*counting: blocked .undercount.; peers: ready"
                                     ".*kernel: 6.12.3; peers: 6.1.0"));
  store("fleet/d.json", undercounting_report("d"));
  EXPECT_THAT(run("pmucheck fleet fleet").out, testing::Not(testing::HasSubstr("peers"))) << "an even split";
}

TEST_F(FleetCommand, RequireGatesOnEveryHost) {
  EXPECT_THAT(run("pmucheck fleet fleet"), prints(0, "3 hosts"));
  EXPECT_THAT(run("pmucheck fleet fleet --require sampling"), prints(0, "Met on 3 hosts"));
  EXPECT_THAT(run("pmucheck fleet fleet --require counting"), prints(1, "blocked on 1"));
  EXPECT_THAT(run("pmucheck fleet fleet --require rr"), prints(3, "unknown on 3"));
}

TEST_F(FleetCommand, AnUnreadableReportIsNamedAndTheRestAreSummarised) {
  write("fleet/cut.json", read("good.json").substr(0, 150));
  write("fleet/.draft.json", "");
  write("fleet/notes.txt", "");
  const CommandResult result = run("pmucheck fleet fleet");
  EXPECT_THAT(result, prints(2, "3 hosts in 2 groups, 1 unreadable report"));
  EXPECT_THAT(result, prints(2, "fleet/cut.json: the JSON is cut short"));
  EXPECT_THAT(run("pmucheck fleet fleet --format csv"), is_refused("fleet/cut.json"));
  EXPECT_THAT(run("mkdir empty && pmucheck fleet empty"), prints(2, "empty: holds no"));
}

TEST_F(FleetCommand, HostsThatShareANameGoByTheirFiles) {
  EXPECT_THAT(run("pmucheck fleet good.json bad.json"), prints(0, "Hosts  bad.json"));
}

TEST_F(FleetCommand, ASummaryMayLieAmongTheReportsButNeverReplacesOne) {
  EXPECT_THAT(run("for i in 1 2; do pmucheck fleet fleet -o fleet/all.json || exit; done"),
              prints(0, "3 hosts"));
  const std::string report = read("fleet/a.json");
  EXPECT_THAT(run("pmucheck fleet fleet -o fleet/a.json"), is_refused("is an input"));
  EXPECT_EQ(read("fleet/a.json"), report);
}

TEST_F(FleetCommand, CsvHasARowForEachHostAndNoFormula) {
  store("odd.json", sample_report("=cmd(\"a\",\n1)"));
  const CommandResult result = run("pmucheck fleet fleet odd.json --format csv");
  EXPECT_EQ(std::ranges::count(result.out, '\n'), 5);
  EXPECT_THAT(result, prints(0, R"csv("'=cmd(""a"",\x0a1)","odd.json")csv"));
}

}  // namespace
}  // namespace pmucheck
