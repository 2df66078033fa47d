#pragma once

#include <initializer_list>
#include <vector>

#include "kernels/sdk/cuda.hpp"
#include "kernels/sdk/tuning.hpp"

namespace bench::gpu {

/// Concatenates lists of candidates.
inline std::vector<Candidate> joined(std::initializer_list<std::vector<Candidate>> kinds) {
  std::vector<Candidate> all;
  for (const std::vector<Candidate>& kind : kinds) all.insert(all.end(), kind.begin(), kind.end());
  return all;
}

inline bool fits_in_shared_memory(int block_bytes) {
  return block_bytes <= device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
}

/// The fastest of several ways, each of which tunes its own parts as it is built.
inline Launch fastest_way(const Setup& setup, const std::vector<Variant<Launch>>& ways) {
  const auto [name, best] = fastest_variant(setup, ways, [](const Launch& each) { each.run(); });
  return {best.run, name + std::string(kPartSeparator) + best.algorithm};
}

}  // namespace bench::gpu
