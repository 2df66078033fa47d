// The values of a problem's inputs and weights.
#pragma once

#include <cstdint>
#include <string>

#include "kernels/sdk/operation.hpp"

namespace bench {

/// What decides them: the settings `seed` and `data`.
struct InputValues {
  std::uint64_t seed = 1;
  std::string distribution = "uniform";

  /// Fills the problem's tensor number `tensor`. The thread count cannot change the values.
  void fill(const Problem& problem, std::size_t tensor, const TensorSpec& spec, const HostView& view) const;
};

}  // namespace bench
