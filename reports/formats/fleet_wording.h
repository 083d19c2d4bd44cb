#pragma once

#include <string>
#include <vector>

#include "reports/fleet.h"

// Phrases that the fleet's text and its page share. None is yet escaped for any format.
namespace pmucheck {

/// "44 hosts in 30 groups, 1 unreadable report".
std::string fleet_title(const Fleet& fleet);

/// "Required: counting. Met on 40 hosts, blocked on 3, unknown on 1."; empty if nothing is required.
std::string requirement_text(const Fleet& fleet);

/// "a, b, c and 7 more": the hosts of the groups at these places.
std::string some_hosts(const Fleet& fleet, const std::vector<size_t>& groups, size_t at_most);

/// "rr: blocked (long_skid); peers: ready": one line for each way in which the group stands out.
std::vector<std::string> deviation_lines(const Deviation& deviation);

/// The cause's remedy. Where kinds of host need different ones, each follows a line that names them.
std::string remedy_text(const FleetCause& cause);

}  // namespace pmucheck
