// Tensor maps, which describe tensors to the tensor memory accelerator (TMA). With these maps it copies tiles whose
// rows are 128 bytes, swizzled in shared memory as wgmma expects. Outside the tensor it reads zeros and writes nothing.
#pragma once

#include <cuda.h>

#include "kernels/backends/cuda/runtime.hpp"

namespace bench::gpu {

inline constexpr int kTmaRowBytes = 128;

/// wgmma exists on compute capability 9.0 alone, and not on later cards.
inline bool is_hopper() { return has_clusters() && compute_capability() == 90; }

/// For loading from a row-major matrix whose rows are whole 16-byte vectors. Elements of 4 bytes arrive rounded to
/// tf32.
CUtensorMap map_matrix(const void* data, int element_bytes, Index rows, Index columns, int tile_rows);

/// The same for fp32 that arrives as it is.
CUtensorMap map_strict_matrix(const float* data, Index rows, Index columns, int tile_rows);

/// For storing to `count` such matrices that follow each other. A tile ends at the edges of its own matrix.
CUtensorMap map_output(void* data, int element_bytes, Index count, Index rows, Index columns, int tile_rows);

/// How a filter slides over an image [n,h,w,c] of 2-byte elements.
struct Im2colShape {
  Index n, h, w, c;
  Extent stride, pad;
  Extent reach;  ///< From a filter's first tap to its last.

  /// Whether the strides, padding and reach fit the narrow fields of a tensor map.
  [[nodiscard]] bool can_be_mapped() const;
};

/// A tile of this map holds 64 channels of one filter tap's input, for `tile_pixels` consecutive outputs.
CUtensorMap map_im2col(const void* data, const Im2colShape& shape, int tile_pixels);

}  // namespace bench::gpu
