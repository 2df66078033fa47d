// The two sides of a tiled product. Each is a set of lines (rows of the left, columns of the right) that run along the
// depth. An operand says where an element is, so a convolution's patches or an LSTM's joined inputs need no copy.
//   line(index)  what a thread works out once for a line; past the last line it must stay safe to read
//   at(line, k)  an element's address, or `valid` false for a zero
//   aligned      whole 16-byte vectors may be read, along the depth or across the lines as kAlongDepth says
#pragma once

#include "kernels/backends/cuda/kernel.cuh"

namespace bench::gpu {

template <class Element>
struct Address {
  const Element* pointer;
  bool valid;
};

/// data[lines,depth]
template <class Stored>
struct DepthMajor {
  using Element = Stored;
  struct Line {
    const Element* start;
    int depth;  ///< 0 past the last line.
  };
  static constexpr bool kAlongDepth = true;

  DepthMajor(const Element* data, Index lines, Index depth)
      : data(data), lines(lines), depth(depth), aligned(rows_are_aligned(data, depth)) {}
  __device__ Line line(int index) const { return {data + min(index, lines - 1) * depth, index < lines ? depth : 0}; }
  __device__ Address<Element> at(const Line& line, int k) const {
    return {line.start + static_cast<unsigned>(k), k < line.depth};
  }

  const Element* data;
  int lines, depth;
  bool aligned;
};

/// data[depth,lines]
template <class Stored>
struct LineMajor {
  using Element = Stored;
  using Line = int;
  static constexpr bool kAlongDepth = false;

  LineMajor(const Element* data, Index lines, Index depth)
      : data(data), lines(lines), depth(depth), aligned(rows_are_aligned(data, lines)) {}
  __device__ Line line(int index) const { return index; }
  __device__ Address<Element> at(Line line, int k) const {
    return {data + (line + static_cast<unsigned>(k) * lines), k < depth && line < lines};
  }

  const Element* data;
  int lines, depth;
  bool aligned;
};

/// One vector of an operand. Main loops are compiled for both values of kAligned, to keep the test out of them.
template <bool kAligned, class Operand, class Element = typename Operand::Element>
__device__ __forceinline__ Vector<Element> fetch(const Operand& operand, const typename Operand::Line& line, int k) {
  Vector<Element> vector{};
  if (kAligned || operand.aligned) {
    if (const Address<Element> address = operand.at(line, k); address.valid) vector = load_vector(address.pointer);
  } else {
#pragma unroll
    for (int i = 0; i < Vector<Element>::kSize; ++i) {
      Address<Element> address;
      if constexpr (Operand::kAlongDepth) {
        address = operand.at(line, k + i);
      } else {
        address = operand.at(line + i, k);
      }
      if (address.valid) vector.at[i] = *address.pointer;
    }
  }
  return vector;
}

/// The plain end of a product: writes four neighbours in a row of a row-major matrix.
template <class Element>
struct StoreRows {
  StoreRows(Element* data, Index columns, Index stride)
      : data(data),
        columns(columns),
        stride(stride),
        aligned(rows_are_aligned(data, 0) && (columns | stride) % 4 == 0) {}

  __device__ void operator()(int row, int column, float4 sums) const {
    Element* to = data + static_cast<Index>(row) * stride + column;
    if (!aligned) {
      to[0] = sums.x;
      if (column + 1 < columns) to[1] = sums.y;
      if (column + 2 < columns) to[2] = sums.z;
      if (column + 3 < columns) to[3] = sums.w;
    } else if constexpr (std::is_same_v<Element, float>) {
      *reinterpret_cast<float4*>(to) = sums;
    } else {
      *reinterpret_cast<uint2*>(to) = {pair_of<Element>(sums.x, sums.y), pair_of<Element>(sums.z, sums.w)};
    }
  }

  Element* data;
  int columns, stride;
  bool aligned;
};

}  // namespace bench::gpu
