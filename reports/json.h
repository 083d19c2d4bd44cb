#pragma once

#include <nlohmann/json.hpp>
#include <optional>

namespace pmucheck {
using Json = nlohmann::json;
}

/// A missing value is null, never zero.
template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(nlohmann::json& json, const std::optional<Value>& value) {
    if (value) json = *value;
  }
  static void from_json(const nlohmann::json& json, std::optional<Value>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<Value>());
  }
};

/// Converts a struct to and from JSON. Absent fields keep their defaults, so old reports still open.
#define PMUCHECK_JSON(...) NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(__VA_ARGS__)
