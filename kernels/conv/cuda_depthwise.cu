// Direct depthwise convolution with any filter and stride. It has too little arithmetic for a matrix product.
// Mapping: a thread computes one pack of channels for a strip of kRows outputs below each other. At stride 1 those
// share their inputs, so each loaded value serves all kWindow rows of the filter. With packs of four channels, a block
// takes kBlockChannels channels of several strips, and first transposes their filters into shared memory. Otherwise a
// thread reads its own filter, and NCHW is treated as NHWC with one channel to an image.
// Limits: one filter for each channel; 32-bit indices.
#include "kernels/backends/cuda/divisor.cuh"
#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/conv/cuda_convolution.cuh"
#include "kernels/conv/cuda_depthwise_pack.cuh"

namespace bench::conv {
namespace {

using namespace gpu;

constexpr int kThreads = 128;
constexpr int kPack = 4;
constexpr int kBlockChannels = 32;
constexpr int kBlockStrips = kThreads * kPack / kBlockChannels;
constexpr int kTapPitch = kBlockChannels + kPack;  // Spreads the transposing stores over the banks.
constexpr int kMostPackedTaps = 256;               // They fit in the shared memory that any kernel may have.

struct Depthwise {
  Divisor by_channels;  ///< By the blocks along the channels if they come in packs, and else by the channels.
  Divisor by_q, by_strips, by_planes, by_taps;
  unsigned h, w, c;  // Unsigned, so that one comparison finds the padding on both sides.
  int p, q, r, s;
  int2 stride, pad, dilation;
  int strips;  ///< Of all images.
};

/// Copies the filters of the block's channels from [channels,taps] to [taps,kTapPitch].
template <class Element>
__device__ __forceinline__ void stage_filters(const Depthwise& shape, const Element* filters, int first, float* to) {
  const int taps = shape.r * shape.s;
  const int count = min(kBlockChannels, shape.c - first) * taps;
#pragma unroll 4
  for (int i = threadIdx.x; i < count; i += kThreads) {
    const auto [channel, tap] = shape.by_taps.split(i);
    to[tap * kTapPitch + channel] = filters[first * taps + i];
  }
  __syncthreads();
}

/// `weights(tap)` gives the pack's values of one of the filter's taps.
template <class Element, int kChannels, int kRows, int kWindow>
__device__ __forceinline__ void convolve_strip(const Depthwise& shape, const Element* __restrict__ x,
                                               Element* __restrict__ y, int image, int first_row, int column,
                                               int channel, auto weights) {
  const int row_stride = kWindow == 1 ? shape.stride.y : 1;
  float sums[kRows][kChannels] = {};
  for (int r = 0; r < (kWindow == 1 ? shape.r : 1); ++r) {
    const unsigned top = first_row * shape.stride.y - shape.pad.y + r * shape.dilation.y;
#pragma unroll(kChannels == 1 && kWindow == 5 ? 5 : (kChannels == 1 || kWindow <= 3 ? 3 : 1))
    for (int s = 0; s < shape.s; ++s) {
      const unsigned left = column * shape.stride.x - shape.pad.x + s * shape.dilation.x;
      const unsigned first = ((image * shape.h + top) * shape.w + left) * shape.c + channel;
      Pack<Element, kChannels> inputs[kRows + kWindow - 1];
#pragma unroll
      for (int i = 0; i < kRows + kWindow - 1; ++i) {
        inputs[i] = Pack<Element, kChannels>::load(x + (first + i * row_stride * shape.w * shape.c),
                                                   left < shape.w && top + i * row_stride < shape.h);
      }
#pragma unroll
      for (int tap = 0; tap < kWindow; ++tap) {
        const auto weight = weights((r + tap) * shape.s + s);
#pragma unroll
        for (int i = 0; i < kRows * kChannels; ++i)
          sums[i / kChannels][i % kChannels] += inputs[i / kChannels + tap][i % kChannels] * weight[i % kChannels];
      }
    }
  }
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    if (first_row + i >= shape.p) break;
    Element* const to = y + (((image * shape.p + first_row + i) * shape.q + column) * shape.c + channel);
    store_pack(to, sums[i]);
  }
}

/// kWindow is the filter's height, or 1 for any filter and stride.
template <class Element, int kChannels, int kRows, int kWindow>
__global__ __launch_bounds__(kThreads) void depthwise(Depthwise shape, const Element* __restrict__ x,
                                                      const Element* __restrict__ filters, Element* __restrict__ y) {
  extern __shared__ uint4 shared[];
  auto* const staged = reinterpret_cast<float*>(shared);
  wait_for_earlier_kernels();
  const auto [place, along_channels] = shape.by_channels.split(kChannels == 1 ? grid_thread() : blockIdx.x);
  const int own_pack = threadIdx.x % (kBlockChannels / kPack) * kPack;
  const int channel = kChannels == 1 ? along_channels : along_channels * kBlockChannels + own_pack;
  const int strip = kChannels == 1 ? place : place * kBlockStrips + threadIdx.x / (kBlockChannels / kPack);
  if (kChannels > 1) stage_filters(shape, filters, along_channels * kBlockChannels, staged);
  if (const unsigned own = channel; strip >= shape.strips || own >= shape.c) return;

  const auto [rows, column] = shape.by_q.split(strip);
  const auto [image, down] = shape.by_strips.split(rows);
  const Element* const own_filter = filters + (channel + shape.by_planes.split(image).remainder) * shape.r * shape.s;
  convolve_strip<Element, kChannels, kRows, kWindow>(shape, x, y, image, down * kRows, column, channel, [=](int tap) {
    if constexpr (kChannels == 1) {
      return Pack<Element, 1>::load(own_filter + tap);
    } else {
      return Pack<float, kChannels>::load(staged + tap * kTapPitch + own_pack);
    }
  });
}

template <int kChannels, int kRows, int kWindow, class Element>
Candidate in_strips(const Setup& setup, const Convolution<Element>& convolution) {
  const Shape& shape = convolution.shape;
  const Index planes = shape.nchw ? shape.c : 1;
  const Index along_channels = kChannels == 1 ? shape.c / planes : ceil_div<Index>(shape.c, kBlockChannels);
  const Index down = ceil_div<Index>(shape.p(), kRows);
  const Index strips = shape.n * planes * down * shape.q();
  const Depthwise sizes{Divisor(along_channels),
                        Divisor(shape.q()),
                        Divisor(down),
                        Divisor(planes),
                        Divisor(shape.depth()),
                        static_cast<unsigned>(shape.h),
                        static_cast<unsigned>(shape.w),
                        static_cast<unsigned>(shape.c / planes),
                        narrow(shape.p()),
                        narrow(shape.q()),
                        narrow(shape.r),
                        narrow(shape.s),
                        xy(shape.stride),
                        xy(shape.pad),
                        xy(shape.dilation),
                        narrow(strips)};
  const Grid grid{kChannels == 1 ? blocks_for(strips * along_channels, kThreads)
                                 : blocks_for(strips, kBlockStrips) * along_channels,
                  kThreads, stream_of(setup), kChannels == 1 ? 0 : shape.depth() * kTapPitch * sizeof(float)};
  return ready("direct, strips of " + std::to_string(kRows), [=] {
    launch_early(depthwise<Element, kChannels, kRows, kWindow>, grid, sizes, convolution.x, convolution.filter,
                 convolution.y);
  });
}

template <int kChannels, class Element>
std::vector<Candidate> in_packs(const Setup& setup, const Convolution<Element>& convolution) {
  const Shape& shape = convolution.shape;
  const Index window = shape.stride.height == 1 && shape.dilation.height == 1 ? shape.r : 1;
  if (window == 3) return {in_strips<kChannels, 7, 3>(setup, convolution)};
  if (window == 5) return {in_strips<kChannels, 7, 5>(setup, convolution)};
  if (window == 7) return {in_strips<kChannels, 7, 7>(setup, convolution)};
  const Candidate single = in_strips<kChannels, 1, 1>(setup, convolution);  // For a layer that would not fill the card.
  if (window == 9) return {in_strips<kChannels, 7, 9>(setup, convolution), single};
  return {in_strips<kChannels, 4, 1>(setup, convolution), single};
}

}  // namespace

template <class Element>
std::vector<Candidate> depthwise_kernels(const Setup& setup, const Convolution<Element>& convolution) {
  const Shape& shape = convolution.shape;
  return !shape.nchw && shape.c % kPack == 0 && shape.depth() <= kMostPackedTaps ? in_packs<kPack>(setup, convolution)
                                                                                 : in_packs<1>(setup, convolution);
}

template std::vector<Candidate> depthwise_kernels(const Setup&, const Convolution<float>&);
template std::vector<Candidate> depthwise_kernels(const Setup&, const Convolution<__half>&);
template std::vector<Candidate> depthwise_kernels(const Setup&, const Convolution<__nv_bfloat16>&);

}  // namespace bench::conv
