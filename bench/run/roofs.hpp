#pragma once

#include "bench/run/inventory.hpp"

namespace bench {

/// Gives a run the roofs of the devices and precisions that its cases were measured on. Memory, caches and launch cost
/// come from loads of fitting sizes. Arithmetic comes from a register loop on the CPU and from a large GEMM on the GPU,
/// which is the one way to its tensor cores on every generation. A stop signal leaves what it has so far.
class RoofMeter {
 public:
  RoofMeter(const Inventory& inventory, Result& run, bool is_wanted)
      : inventory_(&inventory), run_(&run), is_wanted_(is_wanted) {}

  /// The CPU's roofs are the best of several tries, since any one may fall in a slow spell of the host.
  void after_round();
  /// Measures the GPU's.
  void finish();

 private:
  void measure(DeviceKind device);

  const Inventory* inventory_;
  Result* run_;
  bool is_wanted_;
  int rounds_ = 0;
};

}  // namespace bench
