#include "suites/self/support/command.h"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace pmucheck {

namespace fs = std::filesystem;

std::ostream& operator<<(std::ostream& stream, const CommandResult& result) {
  return stream << "exit status " << result.status << "\n" << result.out << result.err;
}

Workspace::Workspace() {
  std::string name = fs::temp_directory_path() / "pmucheck-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  root_ = name;
  fs::create_directories(path());
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

CommandResult Workspace::run(const std::string& command) const {
  std::ofstream(root_ / "script") << "cd \"$WORKSPACE/work\" || exit\nPATH=$BUILD_ROOT/tools:$PATH\n"
                                  << command << '\n';
  setenv("WORKSPACE", root_.c_str(), 1);
  setenv("SOURCE_ROOT", source_root.c_str(), 1);
  setenv("BUILD_ROOT", build_root.c_str(), 1);
  const int status =
      std::system(R"(bash "$WORKSPACE/script" </dev/null >"$WORKSPACE/out" 2>"$WORKSPACE/err")");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), file_text(root_ / "out"),
          file_text(root_ / "err")};
}

void Workspace::write(std::string_view name, std::string_view text) const {
  fs::create_directories(path(name).parent_path());
  std::ofstream(path(name), std::ios::binary) << text;
}

std::string Workspace::read(std::string_view name) const { return file_text(path(name)); }

std::string file_text(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace pmucheck
