// Many independent products in one launch of the tiled product.
// Mapping: that of the tiled product, with blockIdx.z as the product. A batch that exceeds a grid, or whose
// padded copies would be too large, takes several launches.
// Limits: 32-bit indices.
#include "kernels/gemm/cuda_batched.cuh"
#include "kernels/gemm/cuda_parts.cuh"
#include "kernels/gemm/problem.hpp"
#include "kernels/matmul/tiled/candidates.cuh"
#include "kernels/matmul/tiled/mma_loop.cuh"
#include "kernels/matmul/tiled/simt_loop.cuh"

namespace bench::gemm {
namespace {

using namespace gpu;

/// An operand that reads this block's matrix.
template <class Matrix>
struct InBatch : Matrix {
  using Element = typename Matrix::Element;

  explicit InBatch(const MatrixOperand<Element>& first) : Matrix(first.data, first.lines, first.depth) {}
  __device__ Address<Element> at(const typename Matrix::Line& line, int k) const {
    const Address<Element> address = Matrix::at(line, k);
    return {address.pointer + blockIdx.z * this->lines * this->depth, address.valid};
  }
};

template <class Element>
std::vector<Candidate> portable_batches(const Setup& setup, const TensorCoreProduct<Element>& first, Index count) {
  // Padding may have made one matrix larger than its whole batch.
  require_32_bit_offsets({first.a.lines, first.a.depth});
  require_32_bit_offsets({first.b.lines, first.b.depth});
  constexpr bool kIsFp32 = std::is_same_v<Element, float>;
  using Loops = std::conditional_t<kIsFp32, LoopList<Simt32x64, Simt64x128>, LoopList<Mma64x64, Mma128x128>>;
  using UnalignedLoops = std::conditional_t<kIsFp32, LoopList<Simt32x64>, LoopList<>>;
  return with_layouts(first, [&]<bool kLeftIsKMajor, bool kRightIsKMajor>() {
    using A = InBatch<std::conditional_t<kLeftIsKMajor, KMajor<Element>, MnMajor<Element>>>;
    using B = InBatch<std::conditional_t<kRightIsKMajor, KMajor<Element>, MnMajor<Element>>>;
    return product_candidates(setup, "", {first.m, first.n, first.k, count}, A(first.a), B(first.b),
                              StoreBatch(first.c, first.m, first.n), Loops{}, UnalignedLoops{});
  });
}

/// The first of an operand's `count` matrices, whose rows are padded as those of one tall matrix.
template <class Element>
MatrixOperand<Element> first_matrix(Sequence& sequence, StoredOperand<Element> stored, Index count) {
  const auto [data, lines, depth, is_k_major] = stored.matrix;
  (is_k_major ? stored.matrix.lines : stored.matrix.depth) *= count;
  const MatrixOperand<Element> tall = stored.aligned(sequence);
  return {tall.data, is_k_major ? lines : tall.lines, is_k_major ? tall.depth : depth, is_k_major};
}

/// Adds `count` products to `sequence`, of which `first` is the first.
template <class Element>
void add_products(Sequence& sequence, const StoredProduct<Element>& first, Index count) {
  const Setup& setup = sequence.setup();
  const auto [m, n, k, transpose_a, transpose_b, batch] = shape_of(setup.problem);
  if constexpr (std::is_same_v<Element, float>) {
    sequence.add(
        fastest_of(setup, portable_batches<float>(setup, {m, n, k, first.a.matrix, first.b.matrix, first.c}, count)));
  } else {
    const auto candidates_of = [&](const TensorCoreProduct<Element>& product) {
      return joined({hopper_batches(setup, product, count), portable_batches(setup, product, count)});
    };
    if (count == 1 && !copies_fit(first)) return sequence.add(prepare_without_copies(setup, first));
    if (count == 1) return add_in_parts(sequence, first, candidates_of);
    sequence.add(fastest_of(setup, candidates_of({m, n, k, first_matrix(sequence, first.a, count),
                                                  first_matrix(sequence, first.b, count), first.c})));
  }
}

template <class Element>
Launch prepare_batches(const Setup& setup) {
  const Shape shape = shape_of(setup.problem);
  require_32_bit_offsets({shape.batch, shape.m, shape.n});
  for (const Index lines : {shape.m, shape.n}) require_32_bit_offsets({shape.batch, lines, shape.k});
  const StoredProduct<Element> whole = stored_product<Element>(setup);
  // The fp32 loop reads rows of any length.
  const Index copy_bytes =
      std::is_same_v<Element, float> ? 0 : whole.a.copy_bytes(shape.m) + whole.b.copy_bytes(shape.n);
  const Index count = std::min(part_size(shape.batch, 1, kMostGridRows), part_size(shape.batch, copy_bytes, kCopyRoom));
  Sequence sequence(setup);
  for_each_part(shape.batch, count, [&](Index first) {
    StoredProduct<Element> part = whole;
    part.a.matrix.data += first * shape.m * shape.k;
    part.b.matrix.data += first * shape.n * shape.k;
    part.c += first * shape.m * shape.n;
    add_products(sequence, part, count);
  });
  return sequence.launch();
}

}  // namespace

Launch prepare_batched(const Setup& setup) {
  return with_element(setup.problem, [&]<class Element>() { return prepare_batches<Element>(setup); });
}

}  // namespace bench::gemm
