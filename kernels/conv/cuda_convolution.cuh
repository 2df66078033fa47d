// The kernels of the own convolution, each as a list of candidates for the tuner.
#pragma once

#include "kernels/backends/cuda/candidates.hpp"
#include "kernels/backends/cuda/kernel.cuh"
#include "kernels/backends/cuda/parts.hpp"
#include "kernels/conv/problem.hpp"

namespace bench::conv {

template <class Element>
struct Convolution {
  Shape shape;
  const Element* x;
  const Element* filter;
  Element* y;
  Index room = gpu::kCopyRoom;  ///< The bytes that are left for its copies.

  /// For the steps inside one that copies so many elements.
  [[nodiscard]] Index room_after(Index elements) const { return room - elements * Index{sizeof(Element)}; }
  /// The most that one step, such as a change of layout, takes beside its copy of so many elements of the filter.
  [[nodiscard]] Index step_room(Index filter_size = 0) const {
    return std::min(room_after(filter_size), Index{128} << 20);
  }
  /// Whether a step may copy so many elements. A filter that left little of the room would cause tiny parts.
  [[nodiscard]] bool copies_fit(Index filter_size, Index part_size) const {
    return room_after(filter_size + std::max(part_size, filter_size / 2)) >= 0;
  }
};

/// For depthwise convolution, which has one filter for each channel, in either layout.
template <class Element>
std::vector<Candidate> depthwise_kernels(const Setup& setup, const Convolution<Element>& convolution);

/// For its commonest filters, and none for the others.
template <class Element>
std::vector<Candidate> depthwise_patch_kernels(const Setup& setup, const Convolution<Element>& convolution);

/// For any layer, but fast only in NHWC where a group's channels are whole vectors. They compute as many groups from
/// `first_group` on as one grid holds, which is kMostGridRows.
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
bool suits_winograd(const Convolution<float>& convolution);
Launch prepare_winograd(const Setup& setup, const Convolution<float>& convolution);

}  // namespace bench::conv
