#pragma once

#include <map>
#include <string>

#include "bench/run/inventory.hpp"

namespace bench {

/// The roofs of the devices and precisions that these cases were measured on. Memory, caches and launch cost
/// come from adds of fitting sizes. Arithmetic comes from a register loop on the CPU and from a large GEMM on the GPU,
/// which is the one way to its tensor cores on every generation. Gives what it has if a stop signal comes.
std::map<std::string, Roofs> measure_roofs(Inventory inventory, const Result& run);

}  // namespace bench
