// The main loops read whole vectors of channels, so three channels would waste most of each. Folding makes one pixel of
// a few neighbours: a 7×7 filter at stride 2 over 3 channels becomes 7×4 over 6, filled up to 8, at stride 2×1. The
// image and the filter are folded alike, and the image's padding is written out.
#pragma once

#include "kernels/backends/cuda/divisor.cuh"
#include "kernels/conv/problem.hpp"

namespace bench::conv {

/// The convolution that gives the same output. `fold` is 1 or the stride, along each axis.
inline Shape folded_shape(const Shape& shape, Extent fold, Index channel_multiple) {
  Shape folded = shape;
  folded.c = shape.groups * round_up(fold.height * fold.width * shape.group_c(), channel_multiple);
  folded.r = ceil_div(shape.r, fold.height);
  folded.s = ceil_div(shape.s, fold.width);
  folded.stride = {.height = shape.stride.height / fold.height, .width = shape.stride.width / fold.width};
  folded.pad = {0, 0};
  folded.h = (shape.p() - 1) * folded.stride.height + (folded.r - 1) * shape.dilation.height + 1;
  folded.w = (shape.q() - 1) * folded.stride.width + (folded.s - 1) * shape.dilation.width + 1;
  return folded;
}

/// The fold that leaves the least arithmetic.
inline Extent best_fold(const Shape& shape, Index channel_multiple) {
  Extent best{1, 1};
  const auto depth = [&](Extent fold) { return folded_shape(shape, fold, channel_multiple).depth(); };
  for (const Index height : {Index{1}, shape.dilation.height == 1 ? shape.stride.height : 1}) {
    for (const Index width : {Index{1}, shape.dilation.width == 1 ? shape.stride.width : 1}) {
      const Extent fold{.height = height, .width = width};
      if (height <= shape.r && width <= shape.s && depth(fold) < depth(best)) best = fold;
    }
  }
  return best;
}

/// An NHWC tensor's sizes.
struct Pixels {
  Index n, h, w, groups, group_c;
};

struct Folding {
  gpu::Divisor by_vectors, by_groups, by_width, by_height;  ///< Of the copy.
  gpu::Divisor by_channels, by_fold;
  unsigned h, w, groups, group_c;
  int2 fold, pad;
  int vectors;
};

template <class Element>
__global__ void fold_pixels(Folding folding, const Element* __restrict__ from, Element* __restrict__ to) {
  constexpr int kSize = gpu::Vector<Element>::kSize;
  const Index index = gpu::grid_thread();
  if (index >= folding.vectors) return;
  const auto [groups, vector] = folding.by_vectors.split(index);
  const auto [pixels, group] = folding.by_groups.split(groups);
  const auto [rows, column] = folding.by_width.split(pixels);
  const auto [image, row] = folding.by_height.split(rows);
  gpu::Vector<Element> values{};
#pragma unroll
  for (int i = 0; i < kSize; ++i) {
    const auto [neighbour, channel] = folding.by_channels.split(vector * kSize + i);
    const auto [down, right] = folding.by_fold.split(neighbour);
    const unsigned y = row * folding.fold.y + down - folding.pad.y;
    const unsigned x = column * folding.fold.x + right - folding.pad.x;
    if (down < folding.fold.y && y < folding.h && x < folding.w)
      values.at[i] =
          from[(((image * folding.h + y) * folding.w + x) * folding.groups + group) * folding.group_c + channel];
  }
  gpu::store_vector(to + index * kSize, values);
}

/// A folded copy of an image or a filter.
template <class Element>
class Folded {
 public:
  Folded(const Setup& setup, const Element* data, Pixels from, Pixels to, Extent fold = {1, 1}, Extent pad = {0, 0})
      : from_(data),
        copy_(setup, gpu::indexable({to.n, to.h, to.w, to.groups, to.group_c})),
        folding_{gpu::Divisor(to.group_c / kSize),
                 gpu::Divisor(to.groups),
                 gpu::Divisor(to.w),
                 gpu::Divisor(to.h),
                 gpu::Divisor(from.group_c),
                 gpu::Divisor(fold.width),
                 static_cast<unsigned>(from.h),
                 static_cast<unsigned>(from.w),
                 static_cast<unsigned>(from.groups),
                 static_cast<unsigned>(from.group_c),
                 gpu::xy(fold),
                 gpu::xy(pad),
                 gpu::narrow(to.n * to.h * to.w * to.groups * to.group_c / kSize)},
        stream_(gpu::stream_of(setup)) {}

  void fill() const {
    constexpr int kThreads = 256;
    gpu::launch(fold_pixels<Element>, {gpu::blocks_for(folding_.vectors, kThreads), kThreads, stream_}, folding_, from_,
                data());
  }

  [[nodiscard]] Element* data() const { return copy_.data(); }

 private:
  static constexpr int kSize = gpu::Vector<Element>::kSize;

  const Element* from_;
  gpu::Workspace<Element> copy_;
  Folding folding_;
  cudaStream_t stream_;
};

}  // namespace bench::conv
