#include "reports/error.h"
#include "tools/commands.h"

namespace pmucheck {

ExitStatus qualify_command(const QualifyOptions&) { throw InputError("this command is not built yet"); }
ExitStatus list_command(const std::string&) { throw InputError("this command is not built yet"); }
ExitStatus explain_command(const std::optional<std::string>&, const std::string&) {
  throw InputError("this command is not built yet");
}

}  // namespace pmucheck
