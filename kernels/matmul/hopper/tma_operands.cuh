// The operands of a product on Hopper. The TMA loads them in tiles of kLines lines by 128 bytes of depth, where a line
// is a row of a or a column of b. An operand gives:
//   line(first)         what is computed once for the TMA tile whose lines start at `first`
//   load(to, line, k)   starts the load of that tile at depth k
#pragma once

#include "kernels/matmul/hopper/tensor_map.hpp"
#include "kernels/matmul/ptx/tma.cuh"
#include "kernels/matmul/tensor_core_product.hpp"

namespace bench::gpu {

inline constexpr int kTmaTile = 64;  ///< The usual lines of a TMA tile, and its depth in fp16 and bf16.
inline constexpr int kTmaTileBytes = kTmaTile * kTmaRowBytes;

/// The depth of a TMA tile, and so of a slice.
template <class Element>
inline constexpr int kTmaDepth = kTmaRowBytes / sizeof(Element);

/// An MN-major tile is square, since its lines too must span 128 bytes.
template <class Stored, bool kKMajor, int kTileLines = kKMajor ? kTmaTile : kTmaDepth<Stored>>
struct TmaMatrix {
  using Element = Stored;
  using Line = int;
  static constexpr bool kIsKMajor = kKMajor;
  static constexpr int kLines = kTileLines;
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

}  // namespace bench::gpu
