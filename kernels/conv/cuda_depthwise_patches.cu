// Depthwise convolution with a square filter in registers. Outputs beside and below each other share their inputs, and
// no load waits for another or for a barrier.
// Mapping: a thread computes a patch of one image, for one pack of channels in NHWC. In NCHW each channel's plane is an
// image, and a row of the patch is one pack.
// Limits: filters of 3×3, 5×5 and 7×7, padded by half their size; stride 1 or 2; dilation 1; 32-bit indices.
#include "kernels/backends/cuda/divisor.cuh"
#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/conv/cuda_convolution.cuh"
#include "kernels/conv/cuda_depthwise_pack.cuh"
#include "kernels/matmul/sizes.hpp"

namespace bench::conv {
namespace {

using namespace gpu;

constexpr int kThreads = 128;
constexpr int kUsuallyAbreast = 8;
constexpr int kLargePatch = 8;  // Outputs.

/// A patch in NHWC, with one pack of channels at each place. `kAbreast` threads lie along the channels: more of them
/// read longer runs of the image, but their filters span more cache lines.
template <int kHeight, int kWidth, int kDepth, int kAbreast = kUsuallyAbreast>
struct Block {
  static constexpr bool kIsPlanar = false;
  static constexpr int kRows = kHeight, kColumns = kWidth, kChannels = kDepth, kPack = kDepth;
  static constexpr int kLanes = kAbreast, kMostLoad = kDepth;
};

/// A patch in NCHW, each row of which is one pack. A load takes at most `kLongestLoad` elements, and the image's width
/// must be a whole number of loads.
template <int kHeight, int kWidth, int kLongestLoad = 8>
struct Flat {
  static constexpr bool kIsPlanar = true;
  static constexpr int kRows = kHeight, kColumns = kWidth, kChannels = 1, kPack = kWidth;
  static constexpr int kLanes = 1, kMostLoad = kLongestLoad;
};

/// The elements in one load. In NCHW that is all that lies under a row of the patch, as far as one access holds it.
template <class Element, int kStride, class Patch>
constexpr int kInputPack = std::min({Patch::kPack * kStride, Patch::kMostLoad, Vector<Element>::kSize});

struct Images {
  Divisor by_channel_blocks, by_across, by_down, by_planes;
  unsigned h, w, c, p, q;  // Unsigned, so that one comparison finds the padding on both sides.
  int patches;             ///< Of all images.
};

/// Where a patch starts in the output.
struct Corner {
  unsigned row, column;
};

/// Hides how a global address came about. The compiler would work it out again for each access, and branch around that.
template <class Element>
__device__ __forceinline__ Element* opaque(Element* address) {
  asm("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
  return address;
}

/// A thread's filters and sums.
template <class Element, int kWindow, int kStride, class Patch>
class PatchSums {
  static constexpr int kPad = kWindow / 2;
  static constexpr int kTaps = kWindow * kWindow;
  static constexpr int kChannels = Patch::kChannels;
  static constexpr int kPack = Patch::kPack;
  static constexpr int kLoad = kInputPack<Element, kStride, Patch>;
  static constexpr int kLoadColumns = kLoad / kChannels;
  static constexpr int kMargin = round_up(kPad, kLoadColumns);
  static constexpr int kLine = round_up(kMargin + (Patch::kColumns - 1) * kStride + kPad + 1, kLoadColumns) * kChannels;
  static constexpr int kAcross = Patch::kColumns * kChannels;

 public:
  __device__ __forceinline__ PatchSums(const Images& images, Corner corner, const Element* __restrict__ filters)
      : images_(images), corner_(corner) {
#pragma unroll
    for (int i = 0; i < kChannels * kTaps; i += kChannels) load<kChannels>(filters + i, true, weights_ + i);
  }

  __device__ __forceinline__ void convolve(const Element* __restrict__ x) {
#pragma unroll
    for (int row = -kPad; row <= (Patch::kRows - 1) * kStride + kPad; ++row) {
      float line[kLine];
#pragma unroll
      for (int i = 0; i < kLine; i += kLoad) {
        const int column = i / kChannels - kMargin;
        const bool exists = corner_.row * kStride + row < images_.h && corner_.column * kStride + column < images_.w;
        load<kLoad>(pixel(x, images_.w, row, column), exists, line + i);
      }
#pragma unroll
      for (int tap = 0; tap < kTaps; ++tap) add_tap(tap, row, line);
    }
  }

  __device__ __forceinline__ void store(Element* __restrict__ y) const {
#pragma unroll
    for (int i = 0; i < Patch::kRows * kAcross; i += kPack) {
      const int row = i / kAcross;
      const int column = i % kAcross / kChannels;
      if (corner_.row + row < images_.p && corner_.column + column < images_.q)
        store_pack(pixel(y, images_.q, row, column), sums_[i / kPack]);
    }
  }

 private:
  template <int kSize>
  __device__ __forceinline__ static void load(const Element* from, bool exists, float* to) {
    const auto pack = Pack<Element, kSize>::load(from, exists);
#pragma unroll
    for (int i = 0; i < kSize; ++i) to[i] = pack[i];
  }

  __device__ __forceinline__ auto* pixel(auto* corner, int width, int row, int column) const {
    const int depth = Patch::kIsPlanar ? 1 : images_.c;
    return opaque(opaque(corner) + Index{width * depth} * row) + Index{depth} * column;
  }

  /// Adds what a line of inputs gives through one tap.
  __device__ __forceinline__ void add_tap(int tap, int input_row, const float (&line)[kLine]) {
    const int top = input_row + kPad - tap / kWindow;
    const int row = top / kStride;
    if (top < 0 || top % kStride != 0 || row >= Patch::kRows) return;
    const int left = kMargin - kPad + tap % kWindow;
#pragma unroll
    for (int i = 0; i < kAcross; ++i) {
      const float input = line[(left + i / kChannels * kStride) * kChannels + i % kChannels];
      sums_[(row * kAcross + i) / kPack][i % kPack] += input * weights_[i % kChannels * kTaps + tap];
    }
  }

  const Images& images_;
  Corner corner_;
  float weights_[kChannels * kTaps];
  float sums_[Patch::kRows * kAcross / kPack][kPack] = {};
};

/// If `kLoadsFirst`, the compiler may spend registers on having all of a thread's loads under way at once. Otherwise it
/// saves them for more threads, which can pay only for a large patch.
template <class Element, int kWindow, int kStride, class Patch, bool kLoadsFirst>
__global__ __launch_bounds__(kThreads, kLoadsFirst ? 1 : 0) void depthwise_patches(Images images,
                                                                                   const Element* __restrict__ x,
                                                                                   const Element* __restrict__ filters,
                                                                                   Element* __restrict__ y) {
  constexpr int kLanes = Patch::kLanes;
  const auto [place, channel_block] = images.by_channel_blocks.split(blockIdx.x);
  const int patch = place * (kThreads / kLanes) + threadIdx.x / kLanes;
  const unsigned channel = (channel_block * kLanes + threadIdx.x % kLanes) * Patch::kChannels;
  const auto [bands, across] = images.by_across.split(patch);
  const auto [image, down] = images.by_down.split(bands);
  const unsigned row = down * Patch::kRows;
  const unsigned column = across * Patch::kColumns;
  const int filter = Patch::kIsPlanar ? images.by_planes.split(image).remainder : channel;
  admit_next_kernel_if_small();
  wait_for_earlier_kernels();
  if (patch >= images.patches || channel >= images.c) return;

  PatchSums<Element, kWindow, kStride, Patch> sums(images, {row, column}, filters + filter * kWindow * kWindow);
  sums.convolve(x + (((image * images.h + row * kStride) * images.w + column * kStride) * images.c + channel));
  sums.store(y + (((image * images.p + row) * images.q + column) * images.c + channel));
}

/// Adds the candidates if the layout is the patch's, and the packs are whole.
template <int kWindow, int kStride, class Patch, class Element>
void add_patch(const Setup& setup, const Convolution<Element>& convolution, std::vector<Candidate>& all) {
  const Shape& shape = convolution.shape;
  if (shape.nchw != Patch::kIsPlanar || (shape.nchw ? shape.q() : shape.c) % Patch::kPack != 0 ||
      (shape.nchw ? shape.w : shape.c) % kInputPack<Element, kStride, Patch> != 0)
    return;
  const Index planes = shape.nchw ? shape.c : 1;
  const Index channel_blocks = shape.nchw ? 1 : ceil_div<Index>(shape.c, Patch::kLanes * Patch::kPack);
  const Index across = ceil_div<Index>(shape.q(), Patch::kColumns);
  const Index down = ceil_div<Index>(shape.p(), Patch::kRows);
  const Index patches = shape.n * planes * down * across;
  const Images images{Divisor(channel_blocks),
                      Divisor(across),
                      Divisor(down),
                      Divisor(planes),
                      static_cast<unsigned>(shape.h),
                      static_cast<unsigned>(shape.w),
                      static_cast<unsigned>(shape.c / planes),
                      static_cast<unsigned>(shape.p()),
                      static_cast<unsigned>(shape.q()),
                      narrow(patches)};
  const Grid grid{blocks_for(patches, kThreads / Patch::kLanes) * channel_blocks, kThreads, stream_of(setup)};
  const std::string channels = shape.nchw ? "" : "x" + std::to_string(Patch::kChannels);
  const std::string abreast = Patch::kLanes > kUsuallyAbreast ? ", " + std::to_string(Patch::kLanes) + " abreast" : "";
  const std::string name = "direct, patches of " + by(Patch::kRows, Patch::kColumns) + channels + abreast;
  const auto run = [&](auto kernel) {
    return [=] { launch_early(kernel, grid, images, convolution.x, convolution.filter, convolution.y); };
  };
  all.push_back(ready(name, run(depthwise_patches<Element, kWindow, kStride, Patch, true>)));
  if constexpr (Patch::kRows * Patch::kColumns * Patch::kChannels >= kLargePatch)
    all.push_back(ready(name + ", few registers", run(depthwise_patches<Element, kWindow, kStride, Patch, false>)));
}

template <int kWindow, int kStride, class... Patches, class Element>
std::vector<Candidate> in_patches(const Setup& setup, const Convolution<Element>& convolution) {
  const Shape& shape = convolution.shape;
  std::vector<Candidate> all;
  if (shape.r == kWindow && shape.s == kWindow && shape.pad == Extent{kWindow / 2, kWindow / 2} &&
      shape.stride == Extent{kStride, kStride} && shape.dilation == Extent{1, 1})
    (add_patch<kWindow, kStride, Patches>(setup, convolution, all), ...);
  return all;
}

/// `Blocks` are the patches for NHWC.
template <int kWindow, class... Blocks, class Element>
std::vector<Candidate> at_stride_1(const Setup& setup, const Convolution<Element>& convolution) {
  return in_patches<kWindow, 1, Flat<2, 1>, Flat<7, 1>, Flat<4, 2>, Flat<2, 4>, Flat<7, 4>, Blocks...>(setup,
                                                                                                       convolution);
}

/// Rows of an odd length allow only loads of single elements in NCHW.
template <int kWindow, class... Patches, class Element>
std::vector<Candidate> at_stride_2(const Setup& setup, const Convolution<Element>& convolution) {
  return convolution.shape.nchw && convolution.shape.w % 2 != 0
             ? in_patches<kWindow, 2, Flat<1, 1, 1>, Flat<4, 1, 1>>(setup, convolution)
             : in_patches<kWindow, 2, Patches...>(setup, convolution);
}

}  // namespace

template <class Element>
std::vector<Candidate> depthwise_patch_kernels(const Setup& setup, const Convolution<Element>& convolution) {
  // Small patches serve a batch that would not fill the card, and a larger filter leaves registers for fewer channels.
  return joined({at_stride_1<3, Block<2, 2, 1>, Block<2, 2, 4>, Block<4, 2, 4>, Block<4, 2, 4, 16>, Block<7, 2, 4>>(
                     setup, convolution),
                 at_stride_1<5, Block<2, 2, 1>, Block<4, 2, 1>, Block<7, 2, 2>, Block<7, 2, 2, 16>, Block<7, 4, 2>>(
                     setup, convolution),
                 at_stride_1<7, Block<2, 2, 1>, Block<4, 2, 1>, Block<7, 4, 1>>(setup, convolution),
                 at_stride_2<3, Flat<1, 1>, Flat<2, 1>, Flat<2, 2>, Flat<1, 4>, Block<2, 1, 4>, Block<2, 2, 4, 16>,
                             Block<4, 2, 4>>(setup, convolution),
                 at_stride_2<5, Flat<1, 1>, Flat<4, 1>, Flat<4, 2>, Flat<4, 4>, Block<2, 2, 2>, Block<7, 1, 2>,
                             Block<7, 2, 2, 16>>(setup, convolution),
                 at_stride_2<7, Flat<2, 1>, Flat<7, 2>, Block<7, 2, 1>, Block<4, 2, 2>>(setup, convolution)});
}

template std::vector<Candidate> depthwise_patch_kernels(const Setup&, const Convolution<float>&);
template std::vector<Candidate> depthwise_patch_kernels(const Setup&, const Convolution<__half>&);
template std::vector<Candidate> depthwise_patch_kernels(const Setup&, const Convolution<__nv_bfloat16>&);

}  // namespace bench::conv
