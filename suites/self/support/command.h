#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>

namespace pmucheck {

inline const std::filesystem::path source_root = SOURCE_ROOT;
inline const std::filesystem::path build_root = BUILD_ROOT;

struct CommandResult {
  int status = 0;  ///< As the shell gives it: 128 and the signal for a killed command.
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const CommandResult& result);

/// A temporary folder in which a test runs the real binaries.
class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  /// Runs a shell command in the folder, with `pmucheck` on its PATH and $SOURCE_ROOT and $BUILD_ROOT set.
  CommandResult run(const std::string& command) const;

  std::filesystem::path path(std::string_view name = {}) const { return root_ / "work" / name; }
  void write(std::string_view name, std::string_view text) const;
  std::string read(std::string_view name) const;

 private:
  std::filesystem::path root_;
};

std::string file_text(const std::filesystem::path& path);

}  // namespace pmucheck
