// The sizes of a matrix product.
#pragma once

#include "kernels/sdk/implementation.hpp"

namespace bench::gpu {

/// c[rows,columns] = a[rows,depth] · b[depth,columns]
struct ProductSizes {
  Index rows, columns, depth;
  Index groups = 1;  ///< Independent products, which the operands tell apart by blockIdx.z.
};

/// Whether half or more of such a tile would lie outside c.
inline bool is_mostly_padding(ProductSizes sizes, Index tile_rows, Index tile_columns) {
  return tile_rows >= 2 * sizes.rows || tile_columns >= 2 * sizes.columns;
}

/// "128x64", for a candidate's name.
inline std::string by(Index first, Index second) { return std::to_string(first) + "x" + std::to_string(second); }

}  // namespace bench::gpu
