// Work whose copies would be too large is taken in parts, which share their workspace.
#pragma once

#include <algorithm>

#include "kernels/sdk/implementation.hpp"

namespace bench::gpu {

/// Of a call's 256 MiB of workspace, the bytes for all its copies, and those for a split depth's partial sums.
inline constexpr Index kCopyRoom = Index{200} << 20;
inline constexpr Index kPartialSumRoom = (Index{256} << 20) - kCopyRoom;

/// The size of the fewest equal parts of `count` items that each fit in `bytes`. A part has at least one item.
inline Index part_size(Index count, Index item_bytes, Index bytes) {
  return ceil_div(count, ceil_div(count, std::max<Index>(1, bytes / std::max<Index>(1, item_bytes))));
}

/// Calls `work(first)` for each part. All have the same size, so the last may overlap the one before.
void for_each_part(Index count, Index size, const auto& work) {
  for (Index done = 0; done < count; done += size) work(std::min(done, count - size));
}

}  // namespace bench::gpu
