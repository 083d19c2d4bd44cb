#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

namespace pmucheck {

/// The raw config of the first of these event names that libpfm4 knows for this CPU. It goes by the model
/// number alone, so an answer does not show that a PMU exists.
std::optional<uint64_t> encode_with_libpfm(std::initializer_list<const char*> names);

}  // namespace pmucheck
