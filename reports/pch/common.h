// Precompiled: these two libraries are most of what each file parses.
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
