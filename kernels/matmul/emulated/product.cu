// Emulated fp32. With each operand split into a high and a low fp16 piece (split.cuh), three products on tensor cores
// give nearly all of fp32's bits: low · high + high · low + high · high. The split also judges the data, so both this
// product and the strict one are launched, and one of them returns at once.
// Mapping: that of the persistent kernel, with a slice for every 32 of the depth.
// Limits: sm_90a. The workspace is within 256 MiB, or else the size of a, b and c.
#include "kernels/backends/cuda/parts.hpp"
#include "kernels/matmul/emulated/split.cuh"
#include "kernels/matmul/emulated/three_products.cuh"
#include "kernels/matmul/hopper/persistent_candidates.cuh"
#include "kernels/matmul/other_precisions.hpp"

namespace bench::gpu {
namespace {

using namespace emulated;

struct UnscaledOutput : TmaOutput<float> {
  __device__ float4 finished(float4 sums, int row, int column) const {
    const float2 across = *reinterpret_cast<const float2*>(column_scales + column);
    const float upper = row_scales[row];
    const float lower = row_scales[row + 8];
    return {sums.x * upper * across.x, sums.y * upper * across.y, sums.z * lower * across.x, sums.w * lower * across.y};
  }

  const float* row_scales;
  const float* column_scales;
};

constexpr Index kMostOverhang = 512;  // A cluster's tiles read the scales this far beyond c.

/// Of both operands' pieces and scales.
Index workspace_bytes(const MatrixProduct& product) {
  const Index floats = (product.m + product.n) * (round_up<Index>(product.k, kPieceGroup) + 1) + 2 * kMostOverhang;
  return floats * Index{sizeof(float)} + Index{sizeof(Verdict)};
}

/// Owns the pieces of one operand.
class Pieces {
 public:
  Pieces(const Setup& setup, std::string_view purpose, const float* data, Index lines, Index depth, bool is_k_major)
      : depth_(2 * round_up<Index>(depth, kPieceGroup)),
        pieces_(scratch<__half>(setup, purpose, lines * depth_)),
        scales_(setup, lines + kMostOverhang),
        split_{data, narrow(lines), is_k_major, pieces_.data(), scales_.data()} {}

  [[nodiscard]] const SplitOperand& split() const { return split_; }
  [[nodiscard]] MatrixOperand<__half> matrix() const { return {pieces_.data(), split_.lines, depth_, true}; }

 private:
  Index depth_;
  SharedWorkspace<__half> pieces_;
  Workspace<float> scales_;
  SplitOperand split_;
};

}  // namespace

bool can_emulate(const MatrixProduct& product) {
  // In a shorter sum strict fp32 errs so little that the pieces' own rounding could be more than twice as much.
  constexpr Index kLeastDepth = 128;
  constexpr Index kMostDepth = Index{1} << 29;
  const Index tensor_bytes = ((product.m + product.n) * product.k + product.m * product.n) * Index{sizeof(float)};
  return is_hopper() && rows_are_aligned(product.c, product.n) && product.k >= kLeastDepth && product.k <= kMostDepth &&
         workspace_bytes(product) <= std::max(kCopyRoom, tensor_bytes);
}

Launch prepare_emulated(const Setup& setup, const std::string& label, const MatrixProduct& product) {
  // The strict product needs no pieces. Where they leave it no room, its partial sums take the larger operand's.
  const bool lends = workspace_bytes(product) > kCopyRoom;
  const Pieces a(setup, lends && product.m >= product.n ? kPartialSums : kLeftPieces, product.a, product.m, product.k,
                 !product.transpose_a);
  const Pieces b(setup, lends && product.m < product.n ? kPartialSums : kRightPieces, product.b, product.n, product.k,
                 product.transpose_b);
  const Workspace<Verdict> verdict(setup, 1);
  const int* const needs_strict = &verdict.data()->needs_strict;
  // Each of the two products is tuned under the verdict that lets it run.
  Sequence sequence(setup);
  const Grid grid{blocks_for(product.m, kBlockLines) + blocks_for(product.n, kBlockLines), kSplitThreads,
                  stream_of(setup)};
  const auto split = [=] {
    launch_early(split_operands, grid, a.split(), b.split(), narrow(product.k), verdict.data());
  };
  sequence.add({split});

  setup.device->fill(verdict.data(), 0, sizeof(Verdict));
  using Matrix = TmaMatrix<__half, true>;
  const PersistentProduct<Matrix, Matrix, TmaEpilogue<UnscaledOutput>, PromotingMethod<ThreeProducts<__half>>> pieces{
      {product.m, product.n, a.matrix().depth},
      Matrix(a.matrix()),
      Matrix(b.matrix()),
      {{product.c, product.m, product.n}, a.split().scales, b.split().scales},
      needs_strict};
  sequence.add(fastest_of(setup, pieces.candidates<kTile128x128, kTile256x128>(setup, label)));

  setup.device->fill(&verdict.data()->needs_strict, 1, sizeof(int));
  MatrixProduct strict = product;
  strict.only_if = needs_strict;
  sequence.add(fastest_of(setup, fp32_products(setup, label + "or ", strict)));
  return sequence.launch();
}

}  // namespace bench::gpu
