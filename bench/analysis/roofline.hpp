#pragma once

#include <optional>
#include <string_view>

#include "bench/analysis/speedup.hpp"

namespace bench {

struct RoofShare {
  std::string_view bound;  ///< "memory", "arithmetic" or "launch": the floor that is highest.
  double share = 0;        ///< That floor over the case's time. Above 1 where the data stay in a cache.
};

/// Nothing unless the result has both the memory roof and the arithmetic roof of the case's device and precision.
std::optional<RoofShare> roof_share(const Summary& summary, const Context& context);

}  // namespace bench
