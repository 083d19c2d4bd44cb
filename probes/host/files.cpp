#include "probes/host/files.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "probes/host/unique_fd.h"
#include "reports/text_utils.h"

namespace pmucheck {

std::optional<std::string> read_host_file(const std::string& path, size_t max_bytes) {
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  std::string text;
  std::array<char, 4096> block;
  while (text.size() < max_bytes) {
    const ssize_t length = read(file.get(), block.data(), std::min(block.size(), max_bytes - text.size()));
    if (length < 0) return std::nullopt;
    if (length == 0) break;
    text.append(block.data(), static_cast<size_t>(length));
  }
  return std::string(trim(text));
}

std::optional<int64_t> read_host_number(const std::string& path) {
  return parse_integer(read_host_file(path).value_or(""));
}

bool host_file_exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::optional<std::vector<std::string>> list_host_folder(const std::string& path) {
  std::error_code error;
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
    names.push_back(entry.path().filename());
  }
  if (error) return std::nullopt;
  std::ranges::sort(names);
  return names;
}

std::optional<std::string> field_of(std::string_view text, std::string_view key) {
  for (const std::string_view line : split(text, '\n')) {
    const size_t colon = line.find(':');
    if (colon != std::string_view::npos && trim(line.substr(0, colon)) == key) {
      return std::string(trim(line.substr(colon + 1)));
    }
  }
  return std::nullopt;
}

}  // namespace pmucheck
