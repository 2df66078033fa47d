// The operands of a product on Hopper. The TMA loads them in tiles of kLines lines by 128 bytes of depth, where a line
// is a row of a or a column of b. An operand gives:
//   line(first)         what is computed once for the TMA tile whose lines start at `first`
//   load(to, line, k)   starts the load of that tile at depth k
#pragma once

#include "kernels/matmul/hopper/tensor_map.hpp"
#include "kernels/matmul/ptx/tma.cuh"
#include "kernels/matmul/tensor_core_product.hpp"

namespace bench::gpu {

inline constexpr int kTmaTile = 64;       ///< The usual lines of a TMA tile, and its depth in fp16 and bf16.
inline constexpr int kSwizzledLines = 8;  ///< The swizzle repeats after so many.
inline constexpr int kTmaTileBytes = kTmaTile * kTmaRowBytes;

/// The depth of a TMA tile, and so of a slice.
template <class Element>
inline constexpr int kTmaDepth = kTmaRowBytes / sizeof(Element);

/// An MN-major tile is square, since its lines too must span 128 bytes.
template <class Stored, bool kKMajor>
struct TmaMatrix {
  using Element = Stored;
  using Line = int;
  static constexpr bool kIsKMajor = kKMajor;
  static constexpr int kLines = kKMajor ? kTmaTile : kTmaDepth<Stored>;
  static constexpr bool aligned = true;

  explicit TmaMatrix(const CUtensorMap& map) : map(map) {}
  explicit TmaMatrix(const MatrixOperand<Element>& factor)
      : map(map_matrix(factor.data, sizeof(Element), kIsKMajor ? factor.lines : factor.depth,
                       kIsKMajor ? factor.depth : factor.lines, kLines)) {}
  __device__ Line line(int first) const { return first; }
  __device__ void load(ptx::TmaDestination to, Line line, int k) const {
    ptx::tma_load(to, map, kIsKMajor ? line : k, kIsKMajor ? k : line);
  }

  CUtensorMap map;
};

/// A K-major matrix whose TMA tiles are as tall as all that a block loads of a slice. One thread cannot start several
/// loads in the time that the tensor cores take for a small slice.
template <class Element>
struct TmaBands : TmaMatrix<Element, true> {
  explicit TmaBands(const MatrixOperand<Element>& factor) : TmaMatrix<Element, true>(factor), factor(factor) {}

  MatrixOperand<Element> factor;
};

/// The operand for a kernel whose blocks each load so many lines: a multiple of kSwizzledLines, up to 256.
template <class Operand>
Operand in_shares_of(const Operand& operand, int /*lines*/) {
  return operand;
}

template <class Element>
TmaBands<Element> in_shares_of(TmaBands<Element> operand, int lines) {
  operand.map = map_matrix(operand.factor.data, sizeof(Element), operand.factor.lines, operand.factor.depth, lines);
  return operand;
}

/// The blocks of a cluster that need the same part of an operand. Each loads a share of it, and multicasts that to all.
struct MulticastGroup {
  unsigned count = 1;  ///< A power of two.
  unsigned rank = 0;
  unsigned short mask = 0;  ///< A bit for each of the blocks; 0 for a block on its own.
};

/// Loads the kLines lines of an operand that one block's tile needs, a slice at a time.
template <class Operand, int kLines>
class TileLoader {
 public:
  __device__ TileLoader(const Operand& operand, int first_line, MulticastGroup multicast = {})
      : operand_(operand), multicast_(multicast) {
#pragma unroll
    for (unsigned tile = 0; tile < kTmaTiles; ++tile) lines_[tile] = operand.line(first_line + tile * Operand::kLines);
  }

  __device__ __forceinline__ void load(unsigned address, unsigned barrier, int k) const {
#pragma unroll
    for (unsigned tile = 0; tile < kTmaTiles; ++tile) {
      if ((tile & (multicast_.count - 1)) == multicast_.rank)
        operand_.load({address + tile * Operand::kLines * kTmaRowBytes, barrier, multicast_.mask}, lines_[tile], k);
    }
  }

 private:
  static constexpr unsigned kTmaTiles = kLines / Operand::kLines;
  static_assert(kLines % Operand::kLines == 0);

  const Operand& operand_;
  MulticastGroup multicast_;
  typename Operand::Line lines_[kTmaTiles];
};

template <class Element, int kLines>
class TileLoader<TmaBands<Element>, kLines> {
 public:
  __device__ TileLoader(const TmaBands<Element>& operand, int first_line, MulticastGroup multicast = {})
      : operand_(operand),
        first_line_(first_line),
        share_(multicast.rank * kLines / multicast.count),
        mask_(multicast.mask) {}

  __device__ __forceinline__ void load(unsigned address, unsigned barrier, int k) const {
    operand_.load({address + share_ * kTmaRowBytes, barrier, mask_}, first_line_ + share_, k);
  }

 private:
  const TmaBands<Element>& operand_;
  int first_line_;
  int share_;  ///< This block's first line within the tile.
  unsigned short mask_;
};

}  // namespace bench::gpu
