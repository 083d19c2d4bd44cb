#include "reports/error.h"
#include "tools/commands.h"

namespace pmucheck {

int tsx_command(const TsxOptions&) { throw InputError("this command is not built yet"); }

}  // namespace pmucheck
