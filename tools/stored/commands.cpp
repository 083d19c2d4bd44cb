#include "tools/commands.h"
#include "reports/error.h"

namespace pmucheck {

ExitStatus show_command(const ShowOptions&) { throw InputError("this command is not built yet"); }
ExitStatus diff_command(const DiffOptions&) { throw InputError("this command is not built yet"); }
ExitStatus fleet_command(const FleetOptions&) { throw InputError("this command is not built yet"); }

}  // namespace pmucheck
