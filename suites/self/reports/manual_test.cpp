// The man page and the completions are written by hand, so these hold them to the command's own help.
#include <gmock/gmock.h>

#include <set>

#include "reports/text_utils.h"
#include "reports/uses.h"
#include "suites/self/support/command.h"

namespace pmucheck {
namespace {

using Words = std::set<std::string>;

class Manual : public testing::Test, public Workspace {
 protected:
  Words lines_of(const std::string& command) const {
    const std::string text = run(command).out;
    const auto lines = split(text, '\n');
    return {lines.begin(), lines.end()};
  }

  /// With "" for the live run.
  Words commands() const {
    Words names = lines_of("pmucheck --help | sed -n '/^Subcommands:/I,/^$/s/^  \\([a-z]\\+\\).*/\\1/p'");
    EXPECT_THAT(names, testing::Contains("fleet"));
    names.emplace();
    return names;
  }

  Words long_options_in(const std::string& command) const {
    Words options = lines_of(command + " | grep -oE -- '--[a-z][a-z-]+'");
    options.erase("--help");
    return options;
  }

  Words options_of(const std::string& command) const {
    return long_options_in("pmucheck " + command + " --help | grep -oE '^ {2,10}(-[a-zA-Z], *)?--[^ ]+'");
  }

  /// What bash offers for the last of these words.
  static std::string completion(const std::string& words) {
    return "source \"$SOURCE_ROOT/tools/install/completions/pmucheck.bash\"; COMP_WORDS=(pmucheck " + words +
           "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _pmucheck pmucheck \"${COMP_WORDS[-1]}\" "
           "\"${COMP_WORDS[-2]}\"; printf '%s\\n' \"${COMPREPLY[@]}\"";
  }
};

TEST_F(Manual, TheManPageHasEachCommandsOptions) {
  for (const std::string& command : commands()) {
    const std::string heading = command.empty() ? "pmucheck$" : "pmucheck " + command;
    EXPECT_EQ(long_options_in("sed -n '/^.SS " + heading +
                              "/,/^.S[SH]/s/\\\\-/-/gp' \"$SOURCE_ROOT/tools/install/pmucheck.1\""),
              options_of(command))
        << command;
  }
}

TEST_F(Manual, BashCompletesEachCommandItsOptionsAndTheUses) {
  Words offered = lines_of(completion("''"));
  offered.emplace();
  EXPECT_EQ(offered, commands());
  for (const std::string& command : offered) {
    EXPECT_EQ(long_options_in(completion(command + " --")), options_of(command)) << command;
  }
  EXPECT_THAT(lines_of(completion("--require ''")), testing::IsSupersetOf(use_ids(Uses::all)));
  EXPECT_EQ(lines_of(completion("--require rr,ti")), Words{"rr,timing"});
}

TEST_F(Manual, BashCompletesTheFormatsThatEachCommandAccepts) {
  for (const std::string command : {"show x", "diff x x", "fleet x"}) {
    EXPECT_EQ(lines_of(completion(command + " --format ''")),
              lines_of("pmucheck " + command + " --format '?' 2>&1 | sed 's/.*choose from//' | tr , '\\n'"));
  }
}

TEST_F(Manual, ZshAndFishNameEveryCommandAndOption) {
  const std::string zsh = "\"$SOURCE_ROOT/tools/install/completions/pmucheck.zsh\"";
  const std::string fish = "\"$SOURCE_ROOT/tools/install/completions/pmucheck.fish\"";
  Words names = commands();
  Words options;
  for (const std::string& command : names) options.merge(options_of(command));
  names.erase("");
  EXPECT_EQ(long_options_in("cat " + zsh), options);
  EXPECT_EQ(long_options_in("sed -n '/^complete/s/.* -l /--/p' " + fish), options);
  EXPECT_EQ(lines_of("sed -n \"s/^  '\\([a-z]*\\):.*/\\1/p\" " + zsh), names);
  EXPECT_EQ(lines_of("sed -n 's/.*$first -f -a \\([a-z]*\\).*/\\1/p' " + fish), names);
}

}  // namespace
}  // namespace pmucheck
