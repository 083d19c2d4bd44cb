#include "reports/error.h"
#include "tools/commands.h"

namespace pmucheck {

ExitStatus identify_command(const IdentifyOptions&) { throw InputError("this command is not built yet"); }

}  // namespace pmucheck
