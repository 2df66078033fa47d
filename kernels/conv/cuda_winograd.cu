// Winograd's convolution F(4×4, 3×3). It gets a square of 4×4 outputs from 36 multiplications a channel, where the
// plain sum takes 144. Each 6×6 patch of the image and each filter are transformed, their 36 components are multiplied
// as the 36 groups of a 1×1 convolution, and the sums are transformed back. All of it is fp32, but the transforms round
// too, so the error is a few times that of the plain sum.
// Mapping: in each transform a thread takes one channel of one patch or filter, and a warp takes neighbouring channels.
// Limits: fp32; NHWC; 3×3 with stride and dilation 1; one group; 32-bit indices.
#include "kernels/backends/cuda/divisor.cuh"
#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/conv/cuda_convolution.cuh"

namespace bench::conv {
namespace {

using namespace gpu;

constexpr int kOutputs = 4;
constexpr int kInputs = 6;
constexpr int kComponents = kInputs * kInputs;
constexpr int kThreads = 128;

// The transforms evaluate and interpolate polynomials at 0, ±kNear, ±kFar and infinity. These two are exact in binary,
// and lie on both sides of 1, which amplifies rounding less than the usual 1 and 2 do.
constexpr float kNear = 0.75F;
constexpr float kFar = 1.5F;
constexpr float kNear2 = kNear * kNear;
constexpr float kFar2 = kFar * kFar;

template <int kSize>
using Line = std::array<float, kSize>;

struct OfInput {
  __device__ __forceinline__ Line<kInputs> operator()(const Line<kInputs>& x) const {
    const auto at_end = [&](int i) { return kNear2 * kFar2 * x[i] - (kNear2 + kFar2) * x[i + 2] + x[i + 4]; };
    const float2 near{x[4] - kFar2 * x[2], x[3] - kFar2 * x[1]};
    const float2 far{x[4] - kNear2 * x[2], x[3] - kNear2 * x[1]};
    return {at_end(0), near.x + kNear * near.y, near.x - kNear * near.y, far.x + kFar * far.y, far.x - kFar * far.y,
            at_end(1)};
  }
};

struct OfFilter {
  __device__ __forceinline__ Line<kInputs> operator()(const Line<3>& taps) const {
    constexpr float kByNear = 1 / (2 * kNear2 * (kNear2 - kFar2));
    constexpr float kByFar = 1 / (2 * kFar2 * (kFar2 - kNear2));
    const auto at = [&](float point) { return taps[0] + point * point * taps[2] + point * taps[1]; };
    return {taps[0] * (1 / (kNear2 * kFar2)),
            at(kNear) * kByNear,
            at(-kNear) * kByNear,
            at(kFar) * kByFar,
            at(-kFar) * kByFar,
            taps[2]};
  }
};

struct OfSums {
  __device__ __forceinline__ Line<kOutputs> operator()(const Line<kInputs>& sums) const {
    const float2 near{sums[1] + sums[2], sums[1] - sums[2]};
    const float2 far{sums[3] + sums[4], sums[3] - sums[4]};
    return {sums[0] + near.x + far.x, kNear * near.y + kFar * far.y, kNear2 * near.x + kFar2 * far.x,
            kNear2 * kNear * near.y + kFar2 * kFar * far.y + sums[5]};
  }
};

/// Transforms a square of `load(row, column)` along both axes, and calls `store(row, column, value)`.
template <int kFrom, int kTo>
__device__ __forceinline__ void transform_square(auto transform, auto load, auto store) {
  Line<kTo> rows[kFrom];
#pragma unroll
  for (int row = 0; row < kFrom; ++row) {
    Line<kFrom> line;
#pragma unroll
    for (int column = 0; column < kFrom; ++column) line[column] = load(row, column);
    rows[row] = transform(line);
  }
#pragma unroll
  for (int column = 0; column < kTo; ++column) {
    Line<kFrom> line;
#pragma unroll
    for (int row = 0; row < kFrom; ++row) line[row] = rows[row][column];
    const Line<kTo> result = transform(line);
#pragma unroll
    for (int row = 0; row < kTo; ++row) store(row, column, result[row]);
  }
}

/// One channel of one square of an NHWC tensor.
struct Square {
  unsigned top, left, h, w, c;  // Unsigned, so that one comparison finds the padding on both sides.
  unsigned first;               ///< Its corner's offset, modulo 2^32.
  unsigned components;          ///< Its offset in [squares,kComponents,c].

  [[nodiscard]] __device__ bool has(int row, int column) const { return top + row < h && left + column < w; }
  [[nodiscard]] __device__ unsigned pixel(int row, int column) const { return first + (row * w + column) * c; }
  [[nodiscard]] __device__ unsigned component(int row, int column) const {
    return components + (row * kInputs + column) * c;
  }
};

/// The squares of one part of the batch.
struct Squares {
  Divisor by_channels, by_across, by_down;
  unsigned h, w, c;
  int2 pad;
  int threads;
  int first = 0;

  [[nodiscard]] __device__ Square own() const {
    const auto [square, channel] = by_channels.split(grid_thread());
    const auto [rows, across] = by_across.split(first + square);
    const auto [image, down] = by_down.split(rows);
    const unsigned top = down * kOutputs - pad.y;
    const unsigned left = across * kOutputs - pad.x;
    return {top, left, h, w, c, ((image * h + top) * w + left) * c + channel, square * kComponents * c + channel};
  }
};

__global__ __launch_bounds__(kThreads) void transform_image(Squares squares, const float* __restrict__ x,
                                                            float* __restrict__ components) {
  wait_for_earlier_kernels();
  if (grid_thread() >= squares.threads) return;
  const Square own = squares.own();
  transform_square<kInputs, kInputs>(
      OfInput{}, [&](int row, int column) { return own.has(row, column) ? x[own.pixel(row, column)] : 0.0F; },
      [&](int row, int column, float value) { components[own.component(row, column)] = value; });
}

/// From [k,3,3,c] to [kComponents,k,c].
__global__ __launch_bounds__(kThreads) void transform_filters(int c, int threads, const float* __restrict__ filters,
                                                              float* __restrict__ components) {
  wait_for_earlier_kernels();
  const int index = grid_thread();
  if (index >= threads) return;
  const float* const first = filters + (index / c * 9 * c + index % c);
  transform_square<3, kInputs>(
      OfFilter{}, [&](int row, int column) { return first[(row * 3 + column) * c]; },
      [&](int row, int column, float value) { components[(row * kInputs + column) * threads + index] = value; });
}

__global__ __launch_bounds__(kThreads) void transform_sums(Squares squares, const float* __restrict__ components,
                                                           float* __restrict__ y) {
  wait_for_earlier_kernels();
  if (grid_thread() >= squares.threads) return;
  const Square own = squares.own();
  transform_square<kInputs, kOutputs>(
      OfSums{}, [&](int row, int column) { return components[own.component(row, column)]; },
      [&](int row, int column, float value) {
        if (own.has(row, column)) y[own.pixel(row, column)] = value;
      });
}

Index component_bytes(Index count) { return kComponents * count * static_cast<Index>(sizeof(float)); }

}  // namespace

bool suits_winograd(const Convolution<float>& convolution) {
  const Shape& shape = convolution.shape;
  // With fewer channels the transforms cost more than they save.
  constexpr Index kLeastChannels = 16;
  return shape.r == 3 && shape.s == 3 && shape.stride == Extent{1, 1} && shape.dilation == Extent{1, 1} &&
         shape.groups == 1 && std::min(shape.c, shape.k) >= kLeastChannels &&
         component_bytes(shape.c * shape.k) <= convolution.step_room() / 2;
}

Launch prepare_winograd(const Setup& setup, const Convolution<float>& convolution) {
  const Shape& shape = convolution.shape;
  const Index down = ceil_div<Index>(shape.p(), kOutputs);
  const Index across = ceil_div<Index>(shape.q(), kOutputs);
  const Index all = shape.n * down * across;
  const Index part =
      part_size(all, component_bytes(shape.c + shape.k), convolution.step_room() - component_bytes(shape.c * shape.k));
  const Workspace<float> inputs(setup, part * kComponents * shape.c);
  const Workspace<float> filters(setup, kComponents * shape.k * shape.c);
  const Workspace<float> sums(setup, part * kComponents * shape.k);
  const auto squares_of = [&](Index h, Index w, Index c, Extent pad) {
    return Squares{Divisor(c),
                   Divisor(across),
                   Divisor(down),
                   static_cast<unsigned>(h),
                   static_cast<unsigned>(w),
                   static_cast<unsigned>(c),
                   xy(pad),
                   narrow(part * c)};
  };
  const Squares of_x = squares_of(shape.h, shape.w, shape.c, shape.pad);
  const Squares of_y = squares_of(shape.p(), shape.q(), shape.k, {0, 0});
  const auto transform = [stream = stream_of(setup)](auto kernel, Squares squares, Index first, const float* from,
                                                     float* to) {
    squares.first = narrow(first);
    launch_early(kernel, {blocks_for(squares.threads, kThreads), kThreads, stream}, squares, from, to);
  };
  const auto bring_in = [=, stream = stream_of(setup)](Index first) {
    if (const int threads = narrow(shape.k * shape.c); first == 0)
      launch_early(transform_filters, {blocks_for(threads, kThreads), kThreads, stream}, narrow(shape.c), threads,
                   convolution.filter, filters.data());
    transform(transform_image, of_x, first, convolution.x, inputs.data());
  };

  bring_in(0);  // So that the tuner has real values.
  const Shape grouped{.n = part,
                      .c = kComponents * shape.c,
                      .h = 1,
                      .w = 1,
                      .k = kComponents * shape.k,
                      .r = 1,
                      .s = 1,
                      .stride = {1, 1},
                      .dilation = {1, 1},
                      .groups = kComponents};
  const Launch product =
      fastest_of(setup, implicit_gemms<float>(setup, {grouped, inputs.data(), filters.data(), sums.data()}, 0));
  const auto run = [=] {
    for_each_part(all, part, [&](Index first) {
      bring_in(first);
      product.run();
      transform(transform_sums, of_y, first, sums.data(), convolution.y);
    });
  };
  return {run, product.algorithm};
}

}  // namespace bench::conv
