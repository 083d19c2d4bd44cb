#pragma once

#include <stdexcept>

namespace pmucheck {

/// Bad usage or input. The command prints the message, which names the cause, and exits 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace pmucheck
