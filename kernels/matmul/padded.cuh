// Copies an operand so that its rows are whole 16-byte vectors, filled up with zeros. Tensor cores need such rows, and
// the other kernels read them much faster than they read element by element.
// Mapping: a thread gathers and stores one vector of the copy.
#pragma once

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

/// Owns the padded copy of a K-major operand. `fill` queues the copying.
template <class Element>
class Padded {
 public:
  Padded(const Setup& setup, Index lines, Index depth)
      : lines_(narrow(lines)),
        depth_(round_up(narrow(depth), kSize)),
        stream_(stream_of(setup)),
        copy_(setup, lines * depth_) {}

  template <class Operand>
  void fill(const Operand& from) const {
    constexpr int kThreads = 128;
    launch(pad_lines<Operand>, {blocks_for(Index{lines_} * depth_ / kSize, kThreads), kThreads, stream_}, from, lines_,
           depth_ / kSize, data());
  }

  [[nodiscard]] Element* data() const { return copy_.data(); }
  [[nodiscard]] int depth() const { return depth_; }

 private:
  static constexpr int kSize = Vector<Element>::kSize;

  int lines_, depth_;
  cudaStream_t stream_;
  Workspace<Element> copy_;
};

/// The matrix itself if its rows are aligned. Otherwise a padded copy, and `sequence` gets a step that makes the copy
/// at each call.
template <class Element>
MatrixOperand<Element> aligned_operand(Sequence& sequence, const Element* data, Index lines, Index depth,
                                       bool is_k_major) {
  const KMajor<Element, Index> stored(data, is_k_major ? lines : depth, is_k_major ? depth : lines);
  if (stored.aligned) return {data, lines, depth, is_k_major};
  const Padded<Element> copy(sequence.setup(), stored.lines, stored.depth);
  sequence.add({[=] { copy.fill(stored); }, "padded"});
  return {copy.data(), is_k_major ? lines : copy.depth(), is_k_major ? copy.depth() : depth, is_k_major};
}

/// An MN-major operand, to be gathered element by element along the depth.
template <class Element>
struct AlongDepth : MnMajor<Element, Index> {
  static constexpr bool kIsKMajor = true;
  AlongDepth(const Element* data, Index lines, Index depth) : MnMajor<Element, Index>(data, lines, depth) {
    this->aligned = false;
  }
};

/// Like `aligned_operand`, but the result is always K-major.
template <class Element>
MatrixOperand<Element> k_major_operand(Sequence& sequence, const Element* data, Index lines, Index depth,
                                       bool is_k_major) {
  if (is_k_major) return aligned_operand(sequence, data, lines, depth, true);
  const Padded<Element> copy(sequence.setup(), lines, depth);
  sequence.add({[=] { copy.fill(AlongDepth(data, lines, depth)); }, "transposed"});
  return {copy.data(), lines, copy.depth(), true};
}

}  // namespace bench::gpu
