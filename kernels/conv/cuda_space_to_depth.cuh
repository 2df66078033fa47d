// Space-to-depth, for layers with few channels. The main loops read whole 16-byte vectors of channels, so three
// channels would waste most of each. Merging a block of neighbouring pixels into one pixel gives it more channels: a
// 7×7 filter at stride 2 over 3 channels becomes 7×4 over 6 channels, padded to 8, at stride 2×1. The image and the
// filter are rearranged alike, and the image's padding is written out as zeros.
// Mapping: a thread gathers and stores one vector of the copy.
// Limits: NHWC; 32-bit indices.
#pragma once

#include "kernels/backends/cuda/divisor.cuh"
#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/backends/cuda/vector.cuh"
#include "kernels/conv/problem.hpp"

namespace bench::conv {

/// The convolution over merged pixels that gives the same output. Along each axis, `block` is 1 or the stride.
inline Shape merged_shape(const Shape& shape, Extent block, Index channel_multiple) {
  Shape merged = shape;
  merged.c = shape.groups * round_up(block.height * block.width * shape.group_c(), channel_multiple);
  merged.r = ceil_div(shape.r, block.height);
  merged.s = ceil_div(shape.s, block.width);
  merged.stride = {.height = shape.stride.height / block.height, .width = shape.stride.width / block.width};
  merged.pad = {0, 0};
  merged.h = (shape.p() - 1) * merged.stride.height + (merged.r - 1) * shape.dilation.height + 1;
  merged.w = (shape.q() - 1) * merged.stride.width + (merged.s - 1) * shape.dilation.width + 1;
  return merged;
}

/// The block of pixels whose merging leaves the least arithmetic.
inline Extent best_block(const Shape& shape, Index channel_multiple) {
  Extent best{1, 1};
  const auto depth = [&](Extent block) { return merged_shape(shape, block, channel_multiple).depth(); };
  for (const Index height : {Index{1}, shape.dilation.height == 1 ? shape.stride.height : 1}) {
    for (const Index width : {Index{1}, shape.dilation.width == 1 ? shape.stride.width : 1}) {
      const Extent block{.height = height, .width = width};
      if (height <= shape.r && width <= shape.s && depth(block) < depth(best)) best = block;
    }
  }
  return best;
}

/// An NHWC tensor's sizes.
struct Pixels {
  Index n, h, w, groups, group_c;
};

struct Gather {
  gpu::Divisor by_vectors, by_groups, by_width, by_height;  ///< Of the copy.
  gpu::Divisor by_channels, by_block_width;
  unsigned h, w, groups, group_c;
  int2 block, pad;
  int vectors;
};

template <class Element>
__global__ void space_to_depth(Gather gather, const Element* __restrict__ from, Element* __restrict__ to) {
  constexpr int kSize = gpu::Vector<Element>::kSize;
  const Index index = gpu::grid_thread();
  gpu::wait_for_earlier_kernels();
  gpu::admit_next_kernel_if_small();
  if (index >= gather.vectors) return;
  const auto [groups, vector] = gather.by_vectors.split(index);
  const auto [pixels, group] = gather.by_groups.split(groups);
  const auto [rows, column] = gather.by_width.split(pixels);
  const auto [image, row] = gather.by_height.split(rows);
  gpu::Vector<Element> values{};
#pragma unroll
  for (int i = 0; i < kSize; ++i) {
    const auto [neighbour, channel] = gather.by_channels.split(vector * kSize + i);
    const auto [down, right] = gather.by_block_width.split(neighbour);
    const unsigned y = row * gather.block.y + down - gather.pad.y;
    const unsigned x = column * gather.block.x + right - gather.pad.x;
    if (down < gather.block.y && y < gather.h && x < gather.w)
      values.at[i] = from[(((image * gather.h + y) * gather.w + x) * gather.groups + group) * gather.group_c + channel];
  }
  gpu::store_vector(to + index * kSize, values);
}

/// Owns the rearranged copy of an image or a filter. `fill` queues the copying.
template <class Element>
class SpaceToDepth {
 public:
  SpaceToDepth(const Setup& setup, Pixels from, Pixels to, Extent block, Extent pad = {0, 0})
      : copy_(setup, gpu::indexable({to.n, to.h, to.w, to.groups, to.group_c})),
        gather_{gpu::Divisor(to.group_c / kSize),
                gpu::Divisor(to.groups),
                gpu::Divisor(to.w),
                gpu::Divisor(to.h),
                gpu::Divisor(from.group_c),
                gpu::Divisor(block.width),
                static_cast<unsigned>(from.h),
                static_cast<unsigned>(from.w),
                static_cast<unsigned>(from.groups),
                static_cast<unsigned>(from.group_c),
                gpu::xy(block),
                gpu::xy(pad),
                gpu::narrow(to.n * to.h * to.w * to.groups * to.group_c / kSize)},
        stream_(gpu::stream_of(setup)) {}

  /// The copy leaves out the first `skipped_rows` of the padded image.
  void fill(const Element* from, Index skipped_rows = 0) const {
    constexpr int kThreads = 256;
    Gather gather = gather_;
    gather.pad.y -= gpu::narrow(skipped_rows);
    gpu::launch_early(space_to_depth<Element>, {gpu::blocks_for(gather.vectors, kThreads), kThreads, stream_}, gather,
                      from, data());
  }

  [[nodiscard]] Element* data() const { return copy_.data(); }

 private:
  static constexpr int kSize = gpu::Vector<Element>::kSize;

  gpu::Workspace<Element> copy_;
  Gather gather_;
  cudaStream_t stream_;
};

}  // namespace bench::conv
