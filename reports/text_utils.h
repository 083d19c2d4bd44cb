#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pmucheck {

std::string_view trim(std::string_view text);

/// The trimmed pieces between separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string lower_case(std::string_view text);

/// A name as someone typed it, such as "Ref-Cycles", in the form of our ids.
std::string as_id(std::string_view name);

bool contains(std::string_view text, std::string_view part);

/// A whole decimal or 0x-prefixed number, with any white space around it.
std::optional<int64_t> parse_integer(std::string_view text);

/// 1234567 as "1,234,567".
std::string with_commas(int64_t number);

/// One line that cannot act on a terminal: control and bidirectional characters, and bytes that are
/// not UTF-8, are written as visible escapes.
std::string printable(std::string_view text);

}  // namespace pmucheck
