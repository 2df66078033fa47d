#pragma once

#include "kernels/backends/cuda/tiled/operands.cuh"
#include "kernels/backends/cuda/tiled/tensor_product.hpp"

namespace bench::gpu {

template <class Operand>
__global__ void pad_lines(Operand from, int lines, int line_vectors, typename Operand::Element* to) {
  constexpr int kSize = Vector<typename Operand::Element>::kSize;
  const Index index = grid_thread();
  if (index < Index{lines} * line_vectors)
    store_vector(to + index * kSize, fetch<false>(from, from.line(index / line_vectors), index % line_vectors * kSize));
}

/// A copy of an operand whose lines are filled up with zeros to whole vectors. Reading element by element is several
/// times slower, so for all but the smallest products the copy pays.
template <class Element>
class Padded {
 public:
  Padded(const Setup& setup, Index lines, Index depth)
      : lines_(narrow(lines)),
        depth_(round_up(narrow(depth), kSize)),
        stream_(stream_of(setup)),
        copy_(setup, indexable({lines, depth_})) {}

  template <class Operand>
  void fill(const Operand& from) const {
    constexpr int kThreads = 128;
    launch(pad_lines<Operand>, {blocks_for(lines_ * depth_ / kSize, kThreads), kThreads, stream_}, from, lines_,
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

/// The matrix itself, or else a copy with aligned rows, which `sequence` then makes at each call.
template <class Element>
Factor<Element> aligned_factor(Sequence& sequence, const Element* data, Index lines, Index depth, bool along_depth) {
  const DepthMajor stored(data, along_depth ? lines : depth, along_depth ? depth : lines);
  if (stored.aligned) return {data, lines, depth, along_depth};
  const Padded<Element> copy(sequence.setup(), stored.lines, stored.depth);
  sequence.add({[=] { copy.fill(stored); }, "padded"});
  return {copy.data(), along_depth ? lines : copy.depth(), along_depth ? copy.depth() : depth, along_depth};
}

}  // namespace bench::gpu
