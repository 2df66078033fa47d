// Copies an operand so that its rows are whole 16-byte vectors, filled up with zeros, since tensor cores need such
// rows. The copy also transposes it for a kernel that reads only along the depth.
// Mapping: a thread gathers and stores one vector of the copy.
#pragma once

#include "kernels/backends/cuda/shared_workspace.hpp"
#include "kernels/matmul/tensor_core_product.hpp"
#include "kernels/matmul/tiled/operands.cuh"

namespace bench::gpu {

template <class Operand>
__global__ void pad_lines(Operand from, int lines, int line_vectors, typename Operand::Element* to) {
  constexpr int kSize = Vector<typename Operand::Element>::kSize;
  const Index index = grid_thread();
  if (index < Index{lines} * line_vectors)
    store_vector(to + index * kSize, fetch<false>(from, from.line(index / line_vectors), index % line_vectors * kSize));
}

/// An MN-major operand, to be gathered element by element along the depth.
template <class Element>
struct AlongDepth : MnMajor<Element, Index> {
  static constexpr bool kIsKMajor = true;
  AlongDepth(const Element* data, Index lines, Index depth) : MnMajor<Element, Index>(data, lines, depth) {
    this->aligned = false;
  }
};

/// An operand as it is stored, with rows of any length. `name` tells its copy from the other operand's.
template <class Element>
struct StoredOperand {
  std::string_view name;
  MatrixOperand<Element> matrix;
  bool must_be_k_major = false;

  [[nodiscard]] bool needs_copy() const { return needs_transpose() || !rows_are_aligned(matrix.data, matrix.stride()); }

  /// Of the copy of so many lines; 0 where none is needed.
  [[nodiscard]] Index copy_bytes(Index lines) const {
    const Index count = copy_is_k_major() ? lines * padded(matrix.depth) : padded(lines) * matrix.depth;
    return needs_copy() ? count * static_cast<Index>(sizeof(Element)) : 0;
  }

  /// The matrix itself if tensor cores can read it. Otherwise a copy of `lines` lines, which are all or else whole
  /// vectors, and `sequence` gets a step that makes the copy at each call.
  MatrixOperand<Element> aligned(Sequence& sequence, Index first, Index lines) const {
    if (!needs_copy()) return matrix;
    const auto [data, all, depth, is_k_major] = matrix;
    if (!copy_is_k_major())
      return {copy(sequence, KMajor<Element, Index>(data + first, depth, all), depth, lines), padded(lines), depth,
              false};
    return {is_k_major ? copy(sequence, KMajor<Element, Index>(data + first * depth, lines, depth), lines, depth)
                       : copy(sequence, AlongDepth(data + first, all, depth), lines, depth),
            lines, padded(depth), true};
  }

  MatrixOperand<Element> aligned(Sequence& sequence) const { return aligned(sequence, 0, matrix.lines); }

 private:
  static constexpr Index kSize = Vector<Element>::kSize;

  static Index padded(Index length) { return round_up(length, kSize); }
  [[nodiscard]] bool needs_transpose() const { return must_be_k_major && !matrix.is_k_major; }
  [[nodiscard]] bool copy_is_k_major() const { return must_be_k_major || matrix.is_k_major; }

  template <class Operand>
  const Element* copy(Sequence& sequence, const Operand& from, Index rows, Index length) const {
    constexpr int kThreads = 128;
    const Index vectors = ceil_div(length, kSize);
    const auto to = scratch<Element>(sequence.setup(), name, rows * vectors * kSize);
    const Grid grid{blocks_for(rows * vectors, kThreads), kThreads, stream_of(sequence.setup())};
    sequence.add({[=] { launch(pad_lines<Operand>, grid, from, narrow(rows), narrow(vectors), to.data()); },
                  needs_transpose() ? "transposed" : "padded"});
    return to.data();
  }
};

}  // namespace bench::gpu
