// Many independent products in one launch of the tiled product.
// Mapping: that of the tiled product, with blockIdx.z as the product. A batch that exceeds a grid takes several
// launches.
// Limits: 32-bit indices.
#include "kernels/gemm/cuda_batched.cuh"
#include "kernels/gemm/problem.hpp"
#include "kernels/matmul/padded.cuh"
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

/// An operand's first matrix. For tensor cores, the rows of all its matrices are padded as those of one tall matrix.
template <class Element>
MatrixOperand<Element> first_matrix(Sequence& sequence, const MatrixOperand<Element>& stored, Index batch) {
  const auto [data, lines, depth, is_k_major] = stored;
  constexpr Index kSize = Vector<Element>::kSize;
  require_32_bit_offsets({batch, is_k_major ? lines : depth, round_up(is_k_major ? depth : lines, kSize)});
  if constexpr (std::is_same_v<Element, float>) {
    return stored;
  } else {
    const MatrixOperand<Element> tall = aligned_operand(sequence, data, is_k_major ? batch * lines : lines,
                                                        is_k_major ? depth : batch * depth, is_k_major);
    return {tall.data, is_k_major ? lines : tall.lines, is_k_major ? tall.depth : depth, is_k_major};
  }
}

template <class Element>
Launch prepare_batches(const Setup& setup) {
  const auto [m, n, k, transpose_a, transpose_b, batch] = shape_of(setup.problem);
  require_32_bit_offsets({batch, m, n});
  Sequence sequence(setup);
  TensorCoreProduct<Element> first{
      m,
      n,
      k,
      first_matrix<Element>(sequence, {setup.tensor<Element>(kA), m, k, !transpose_a}, batch),
      first_matrix<Element>(sequence, {setup.tensor<Element>(kB), n, k, transpose_b}, batch),
      setup.tensor<Element>(kC)};
  for (Index done = 0; done < batch; done += kMostGridRows) {
    const Index count = std::min<Index>(batch - done, kMostGridRows);
    std::vector<Candidate> candidates = portable_batches(setup, first, count);
    if constexpr (!std::is_same_v<Element, float>)
      candidates = joined({hopper_batches(setup, first, count), candidates});
    sequence.add(fastest_of(sequence.setup(), candidates));
    first.a.data += count * first.a.lines * first.a.depth;
    first.b.data += count * first.b.lines * first.b.depth;
    first.c += count * m * n;
  }
  return sequence.launch();
}

}  // namespace

Launch prepare_batched(const Setup& setup) {
  return with_element(setup.problem, [&]<class Element>() { return prepare_batches<Element>(setup); });
}

}  // namespace bench::gemm
