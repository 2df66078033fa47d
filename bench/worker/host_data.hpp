#pragma once

#include <optional>
#include <vector>

#include "bench/worker/input_values.hpp"
#include "bench/worker/reference_store.hpp"
#include "kernels/sdk/device.hpp"
#include "kernels/sdk/operation.hpp"

namespace bench {

/// A problem's seeded inputs, room for its results, and its reference: what all of its implementations share.
class HostData {
 public:
  HostData(const Problem& problem, const InputValues& values, ReferenceStore store = ReferenceStore());

  /// True also across fp32, fp32e and tf32, which store the same values.
  [[nodiscard]] bool serves(const Problem& problem, const InputValues& values) const {
    return key_of(problem, values) == key_;
  }
  [[nodiscard]] const std::vector<TensorSpec>& specs() const { return specs_; }
  [[nodiscard]] const std::vector<HostView>& views() const { return views_; }
  /// Computed at the first call, unless the store has it.
  const Expectations& expectations();
  /// Page-locks the inputs and outputs for as long as this lives.
  void pin(Device& device);

 private:
  static std::string key_of(const Problem& problem, const InputValues& values);

  Problem problem_;
  std::string key_;
  ReferenceStore store_;
  std::vector<TensorSpec> specs_;
  std::vector<Memory> memory_;
  std::vector<Memory> pins_;  ///< After memory_, so that they go first.
  std::vector<HostView> views_;
  std::optional<Expectations> expectations_;
};

}  // namespace bench
