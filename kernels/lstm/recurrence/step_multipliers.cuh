// The multipliers of the step kernel. A warp has the block's whole tile of kRows × kColumns, over some of the spans.
//   add     multiplies one stage: the span's weights in `order`, and its inputs as [row, 64 bytes]
//   store   writes the sums as floats [row,kPitch]
#pragma once

#include "kernels/lstm/recurrence/simt_span.cuh"
#include "kernels/lstm/recurrence/tensor_span.cuh"

namespace bench::lstm {

template <class Element, int kTiles, int kRowTiles>
class TensorTile {
 public:
  static constexpr int kRows = kRowTiles * kTileRows;
  static constexpr int kColumns = kTiles * kTileColumns;
  static constexpr int kPitch = kColumns + 4;
  static constexpr bool kUsesTensorCores = true;

  static TensorOrder order(int spans) { return {kTiles, spans}; }

  __device__ __forceinline__ void add(unsigned weights, unsigned inputs) {
    const auto own = [](unsigned from, int i) {
      return gpu::ptx::load_shared<uint4>(from + (i * gpu::kWarp + threadIdx.x % gpu::kWarp) * 16);
    };
    uint4 messages[kRowTiles];
#pragma unroll
    for (int i = 0; i < kRowTiles; ++i) messages[i] = own(inputs, i);
    multiply_on_tensor_cores<Element, kTiles, kRowTiles>(sums_, [&](int i) { return own(weights, i); }, messages);
  }

  __device__ __forceinline__ void store(unsigned to) const {
#pragma unroll
    for (int i = 0; i < kTiles * kRowTiles; ++i) {
      store_tile<kPitch>(to + (i % kRowTiles * kTileRows * kPitch + i / kRowTiles * kTileColumns) * sizeof(float),
                         sums_[i]);
    }
  }

 private:
  float4 sums_[kTiles * kRowTiles] = {};
};

/// Eight lanes share out the columns, and four the rest: the rows if there are many, and else the span's four vectors.
template <class Element, int kLaneColumns, int kBlockRows>
class SimtTile {
 public:
  static constexpr int kRows = kBlockRows;
  static constexpr int kColumns = 8 * kLaneColumns;
  static constexpr int kPitch = kColumns + 4;
  static constexpr bool kUsesTensorCores = false;

  static SimtOrder order(int spans) { return {8, kLaneColumns, spans}; }

  __device__ __forceinline__ void add(unsigned weights, unsigned inputs) {
    weights += (kSharesRows ? across() : along() * 8 + across()) * 16;
    inputs += along() * (kSharesRows ? kSpanBytes : 16);
#pragma unroll
    for (int vector = 0; vector < kRowStep; ++vector) {
      multiply_and_add<Element>(
          sums_, [&](int i) { return gpu::ptx::load_shared<uint4>(weights + (i * gpu::kWarp + vector * 8) * 16); },
          [&](int row) { return gpu::ptx::load_shared<uint4>(inputs + row * kRowStep * kSpanBytes + vector * 16); });
    }
  }

  __device__ __forceinline__ void store(unsigned to) {
    to += ((kSharesRows ? along() * kPitch : 0) + across() * kLaneColumns) * sizeof(float);
#pragma unroll
    for (int row = 0; row < kRows / kRowStep; ++row) {
      auto& own = sums_[row];
      if constexpr (!kSharesRows) add_across_lanes(own, 8);
#pragma unroll
      for (int i = 0; i < kLaneColumns; i += 2) {
        if (kSharesRows || along() == 0)
          gpu::ptx::store_shared(to + (row * kRowStep * kPitch + i) * sizeof(float), float2{own[i], own[i + 1]});
      }
    }
  }

 private:
  static constexpr bool kSharesRows = kRows >= 16;
  static constexpr int kRowStep = kSharesRows ? 4 : 1;

  // Where they share the rows, a lane reads the same weights as one neighbour, and the same inputs as another.
  __device__ static int across() { return threadIdx.x / (kSharesRows ? 2 : 1) % 8; }
  __device__ static int along() {
    const int lane = threadIdx.x % gpu::kWarp;
    return kSharesRows ? lane / 16 * 2 + lane % 2 : lane / 8;
  }

  float sums_[kRows / kRowStep][kLaneColumns] = {};
};

}  // namespace bench::lstm
