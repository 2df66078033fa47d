// The sides of a product on Hopper. They come in boxes of 64 lines by 64 of depth, which the TMA fetches.
//   line(first)         what is worked out once for a box's lines
//   load(to, line, k)   asks for the box
#pragma once

#include "kernels/backends/cuda/hopper/tma.cuh"
#include "kernels/backends/cuda/tiled/tensor_product.hpp"

namespace bench::gpu {

inline constexpr int kBox = 64;
inline constexpr int kBoxBytes = kBox * kBoxRowBytes;

template <class Stored, bool kIsAlongDepth>
struct MatrixBoxes {
  using Element = Stored;
  using Line = int;
  static constexpr bool kAlongDepth = kIsAlongDepth;
  static constexpr bool aligned = true;

  explicit MatrixBoxes(const Factor<Element>& factor)
      : map(map_matrix(factor.data, sizeof(Element), kAlongDepth ? factor.lines : factor.depth,
                       kAlongDepth ? factor.depth : factor.lines, kBox)) {}
  __device__ Line line(int first) const { return first; }
  __device__ void load(ptx::Landing to, Line line, int k) const {
    ptx::load_box(to, map, kAlongDepth ? line : k, kAlongDepth ? k : line);
  }

  CUtensorMap map;
};

}  // namespace bench::gpu
