#pragma once

#include <stdexcept>

namespace pmucheck::tsx {

/// This host will not count what was asked. The command prints the cause and its remedy, and exits 1.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace pmucheck::tsx
