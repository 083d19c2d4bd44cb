#include "probes/catalogue.h"

#include "reports/error.h"
#include "reports/text_utils.h"

namespace pmucheck {

#define PROBE(id)                 \
  namespace probes::id {          \
  extern const Probe declaration; \
  }
#include "probes/catalogue.def"
#undef PROBE

ProbeList catalogue() {
  static constexpr const Probe* kProbes[] = {
#define PROBE(id) &probes::id::declaration,
#include "probes/catalogue.def"
#undef PROBE
  };
  return kProbes;
}

const Probe& probe_named(std::string_view id, ProbeList probes) {
  const std::string wanted = as_id(id);
  std::vector<std::string_view> ids;
  for (const Probe* probe : probes) {
    if (probe->id == wanted) return *probe;
    ids.push_back(probe->id);
  }
  throw InputError(fmt::format("unknown probe '{}'; choose from {}", printable(id), fmt::join(ids, ", ")));
}

std::vector<ProbeRole> roles_of(ProbeList probes) {
  std::vector<ProbeRole> roles;
  for (const Probe* probe : probes) roles.push_back({probe->id, probe->decides});
  return roles;
}

}  // namespace pmucheck
