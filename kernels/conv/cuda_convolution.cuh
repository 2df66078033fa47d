// The kernels of the own convolution, each as a list of candidates for the tuner.
#pragma once

#include "kernels/backends/cuda/candidates.hpp"
#include "kernels/backends/cuda/kernel.cuh"
#include "kernels/conv/problem.hpp"

namespace bench::conv {

template <class Element>
struct Convolution {
  Shape shape;
  const Element* x;
  const Element* filter;
  Element* y;
};

/// For depthwise convolution, which has one filter for each channel, in either layout.
template <class Element>
std::vector<Candidate> depthwise_kernels(const Setup& setup, const Convolution<Element>& convolution);

/// For its commonest filters, and none for the others.
template <class Element>
std::vector<Candidate> depthwise_patch_kernels(const Setup& setup, const Convolution<Element>& convolution);

/// For NHWC, where a group's channels are whole vectors. They compute as many groups from `first_group` on as one grid
/// holds, which is kMostGridRows.
template <class Element>
std::vector<Candidate> implicit_gemms(const Setup& setup, const Convolution<Element>& convolution, Index first_group);

// These two are for NHWC in fp16 or bf16, with one group and channels in whole vectors. They give none where the card
// or the shape does not suit.

template <class Element>
std::vector<Candidate> hopper_gemms(const Setup& setup, const Convolution<Element>& convolution);

template <class Element>
std::vector<Candidate> shifted_rows(const Setup& setup, const Convolution<Element>& convolution);

// These two are for NCHW with a 1×1 filter, stride 1, no padding and one group, where the channels and an image's
// pixels are whole vectors. The second gives none but on Hopper.

std::vector<Candidate> pointwise_gemms(const Setup& setup, const Convolution<float>& convolution);

template <class Element>
std::vector<Candidate> hopper_pointwise_gemms(const Setup& setup, const Convolution<Element>& convolution);

/// For NHWC, with channels in whole vectors.
bool suits_winograd(const Shape& shape);
Launch prepare_winograd(const Setup& setup, const Convolution<float>& convolution);

/// The most that one step of a convolution, such as a change of layout, takes for its copies. It goes through a larger
/// batch in parts. Two such steps stay within the workspace that cuDNN gets at least.
inline constexpr Index kMostCopyBytes = Index{128} << 20;

/// The size of the fewest equal parts of `count` items that each fit in `bytes`. A part has at least one item.
inline Index part_size(Index count, Index item_bytes, Index bytes) {
  return ceil_div(count, ceil_div(count, std::max<Index>(1, bytes / item_bytes)));
}

/// Calls `work(first)` for each part. All have the same size, so the last may overlap the one before.
void for_each_part(Index count, Index size, const auto& work) {
  for (Index done = 0; done < count; done += size) work(std::min(done, count - size));
}

}  // namespace bench::conv
