// The terms that the recurrence's kernels share, and what they ask of a pass.
// At each step, every batch row's message is multiplied with the recurrent weights, and the sums advance its units.
//   pass      The forward or the backward arithmetic.
//   message   What one step hands to the next: h in the forward pass, and the gates' gradients in the backward pass.
//   column    One column of the product. Forward, a unit has four, which are its gates; backward it has one.
//   span      64 bytes along the message, or a few times that where more lanes share it. A warp multiplies whole spans.
//   carry     The one float that a unit keeps from step to step.
//
// A block serves the direction blockIdx.z. A Pass gives:
//   layer                   the sizes and tensors
//   Sums, Message           a unit's columns of the product, and its part of the next message
//   weights()               the product's weights
//   messages(step)          where the messages that enter a step are stored
//   place(site)             where a unit's values at one step are
//   constants, load         a unit's inputs that all steps share, and those of one step
//   prepare                 the arithmetic that does not need the product
//   advance, store          the rest of the step, and its results
//   first_carry, close      a unit's carry before the first step, and what it leaves after the last
#pragma once

#include "kernels/backends/cuda/vector.cuh"

namespace bench::lstm {

inline constexpr int kSpanBytes = 64;

/// One unit of one batch row at one step. Steps count in the order in which the pass takes them.
struct Site {
  int direction, step, row, unit;
};

/// The indices of a site in a pass's tensors. They are linear in the site, so a loop can step them by addition.
struct Place {
  int gates;   ///< In those with the shape of the gates.
  int output;  ///< In y, or in its gradient.

  __device__ Place operator+(const Place& other) const { return {gates + other.gates, output + other.output}; }
  __device__ Place operator-(const Place& other) const { return {gates - other.gates, output - other.output}; }
};

/// One row for each batch row of each direction. Distances are in elements.
template <class Element>
struct Rows {
  const Element* data;
  int length, pitch, directions_apart;

  [[nodiscard]] __device__ const Element* at(int direction, int row) const {
    return data + direction * directions_apart + row * pitch;
  }
};

template <class Whole, class Element>
inline constexpr int kElementsIn = sizeof(Whole) / sizeof(Element);  // NOLINT(bugprone-sizeof-expression): may be 1.

template <class Pass>
inline constexpr int kColumnsPerUnit = kElementsIn<typename Pass::Sums, float>;

template <class Pass>
inline constexpr int kSentPerUnit = kElementsIn<typename Pass::Message, typename Pass::Element>;

}  // namespace bench::lstm
