#pragma once

#include <cerrno>
#include <cstring>
#include <string>
#include <system_error>

namespace pmucheck {

/// Passes on the result of a system call, or throws std::system_error if it failed. The runner reports
/// an exhausted resource as the host's limit, and anything else as the probe's error.
template <typename Result>
Result checked(Result result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

inline bool is_resource_limit(int error) {
  return error == EMFILE || error == ENFILE || error == ENOMEM || error == EAGAIN;
}

/// "ENOENT" for ENOENT.
inline std::string errno_name(int error) {
  const char* name = strerrorname_np(error);
  return name != nullptr ? name : "errno " + std::to_string(error);
}

}  // namespace pmucheck
