#include "probes/host/capabilities.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "probes/host/files.h"

namespace pmucheck {

bool has_capability(int capability) {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  if (syscall(SYS_capget, &header, sets.data()) != 0) return false;
  if ((sets.at(CAP_TO_INDEX(capability)).effective & CAP_TO_MASK(capability)) == 0) return false;
  // Only the initial namespace maps every user id.
  static const bool initial_namespace =
      read_host_file("/proc/self/uid_map").value_or("4294967295").ends_with("4294967295");
  return initial_namespace;
}

}  // namespace pmucheck
