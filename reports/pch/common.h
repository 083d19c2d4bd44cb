// Precompiled: these two libraries are most of what each file parses.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
