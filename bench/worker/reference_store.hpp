#pragma once

#include <optional>
#include <string>

#include "kernels/sdk/expectation.hpp"

namespace bench {

/// Keeps costly references for the later workers of a run, in a nameless file that they all inherit.
/// Workers take turns, so it needs no lock.
class ReferenceStore {
 public:
  /// Does not own the descriptor. Without a capacity, in bytes, it stores nothing.
  explicit ReferenceStore(int descriptor = -1, Index capacity = 0) : descriptor_(descriptor), capacity_(capacity) {}

  [[nodiscard]] std::optional<Expectations> find(const std::string& key) const;
  /// Does nothing where reading back would be no faster than the `seconds` that computing took, or the store is full.
  void keep(const std::string& key, const Expectations& expectations, double seconds) const;

 private:
  int descriptor_;
  Index capacity_;
};

}  // namespace bench
