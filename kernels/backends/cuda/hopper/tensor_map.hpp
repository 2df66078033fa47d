// Descriptions of tensors for the tensor memory accelerator (TMA). It moves boxes whose rows are 128 bytes, swizzled in
// shared memory as wgmma expects. Outside the tensor it reads zeros and writes nothing.
#pragma once

#include <cuda.h>

#include "kernels/backends/cuda/runtime.hpp"

namespace bench::gpu {

inline constexpr int kBoxRowBytes = 128;

/// wgmma exists on compute capability 9.0 alone, and not on later cards.
inline bool is_hopper() { return has_clusters() && compute_capability() == 90; }

/// A row-major matrix of 2-byte or 4-byte elements, whose rows are whole 16-byte vectors.
CUtensorMap map_matrix(const void* data, int element_bytes, Index rows, Index columns, int box_rows);

/// How a filter slides over an image [n,h,w,c] of 2-byte elements.
struct Sliding {
  Index n, h, w, c;
  Extent stride, pad;
  Extent reach;  ///< From a filter's first tap to its last.

  /// Whether the map's fields can hold it.
  [[nodiscard]] bool can_be_mapped() const;
};

/// A box is one tap's channels, for `box_pixels` outputs in a row.
CUtensorMap map_patches(const void* data, const Sliding& sliding, int box_pixels);

}  // namespace bench::gpu
