#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pmucheck {

/// The trimmed start of a file in /proc or /sys, at most `max_bytes` of it. Nothing if it is unreadable.
std::optional<std::string> read_host_file(const std::string& path, size_t max_bytes = 4096);

std::optional<int64_t> read_host_number(const std::string& path);

bool host_file_exists(const std::string& path);

/// The sorted names in a folder. Nothing if it is unreadable.
std::optional<std::vector<std::string>> list_host_folder(const std::string& path);

/// The value of the first "key: value" line with this key, as in /proc/cpuinfo and /proc/self/status.
std::optional<std::string> field_of(std::string_view text, std::string_view key);

}  // namespace pmucheck
