// The implicit GEMM on Hopper, where the TMA's im2col mode gathers the patches. One TMA tile holds 64 channels of one
// filter tap for 64 consecutive outputs.
// Mapping: that of any of Hopper's products, with output pixels as rows and filters as columns.
// Limits: sm_90a; fp16 and bf16; NHWC; one group; strides and padding that a tensor map can hold.
#include "kernels/backends/cuda/divisor.cuh"
#include "kernels/conv/cuda_convolution.cuh"
#include "kernels/matmul/hopper/persistent_candidates.cuh"
#include "kernels/matmul/hopper/split_kernel.cuh"
#include "kernels/matmul/hopper/wgmma_loop.cuh"
#include "kernels/matmul/tiled/candidates.cuh"
#include "kernels/matmul/tiled/store_rows.cuh"

namespace bench::conv {
namespace {

using namespace gpu;

/// A tap takes whole TMA tiles of the depth. The TMA fills up the image's channels with zeros.
Index tap_depth(const Shape& shape) { return round_up<Index>(shape.c, kTmaTile); }

Im2colShape im2col_shape(const Shape& shape) {
  return {shape.n,
          shape.h,
          shape.w,
          shape.c,
          shape.stride,
          shape.pad,
          {.height = (shape.r - 1) * shape.dilation.height, .width = (shape.s - 1) * shape.dilation.width}};
}

template <class Stored>
struct TmaPatches {
  using Element = Stored;
  using Line = int3;
  static constexpr bool kIsKMajor = true;
  static constexpr int kLines = kTmaTile;
  static constexpr bool aligned = true;

  TmaPatches(const Element* x, const Shape& shape)
      : map(map_im2col(x, im2col_shape(shape), kTmaTile)),
        by_q(shape.q()),
        by_p(shape.p()),
        by_channels(tap_depth(shape)),
        by_s(shape.s),
        pixels(shape.pixels()),
        stride(xy(shape.stride)),
        pad(xy(shape.pad)),
        dilation(xy(shape.dilation)) {}

  __device__ Line line(int first) const {
    const auto [rows, column] = by_q.split(min(first, pixels - 1));
    const auto [image, row] = by_p.split(rows);
    return {column * stride.x - pad.x, row * stride.y - pad.y, image};
  }

  __device__ void load(ptx::TmaDestination to, Line line, int k) const {
    const auto [tap, channel] = by_channels.split(k);
    const auto [r, s] = by_s.split(tap);
    ptx::tma_load_im2col(to, map, line, make_ushort2(s * dilation.x, r * dilation.y), channel);
  }

  CUtensorMap map;
  Divisor by_q, by_p, by_channels, by_s;
  int pixels;
  int2 stride, pad, dilation;
};

/// A tile that reaches into the next tap meets the image's zeros.
template <class Element>
struct TmaFilters : TmaMatrix<Element, true> {
  TmaFilters(const Element* filter, const Shape& shape)
      : TmaMatrix<Element, true>({filter, shape.k, shape.depth(), true}), by_channels(tap_depth(shape)), c(shape.c) {}

  __device__ void load(ptx::TmaDestination to, int line, int k) const {
    const auto [tap, channel] = by_channels.split(k);
    ptx::tma_load(to, this->map, line, tap * c + channel);
  }

  Divisor by_channels;
  int c;
};

}  // namespace

template <class Element>
std::vector<Candidate> hopper_gemms(const Setup& setup, const Convolution<Element>& convolution) {
  const Shape& shape = convolution.shape;
  if (!is_hopper() || !im2col_shape(shape).can_be_mapped()) return {};
  const ProductSizes sizes{shape.pixels(), shape.k, shape.r * shape.s * tap_depth(shape)};
  const TmaPatches patches(convolution.x, shape);
  const TmaFilters filters(convolution.filter, shape);
  std::vector<Candidate> general = product_candidates(
      setup, "wgmma ", sizes, patches, filters, StoreRows(convolution.y, shape.k, shape.k), LoopList<Wgmma64x64>{});
  if (!rows_are_aligned(convolution.y, shape.k)) return general;
  return joined(
      {persistent(sizes, patches, filters, convolution.y)
           .template candidates<kTile128x64, kTile256x64, kTile128x128, kTile192x128, kTile256x128, kTile128x256>(setup,
                                                                                                                  ""),
       split_candidates(setup, "", sizes, patches, filters, convolution.y), general});
}

template std::vector<Candidate> hopper_gemms(const Setup&, const Convolution<__half>&);
template std::vector<Candidate> hopper_gemms(const Setup&, const Convolution<__nv_bfloat16>&);

}  // namespace bench::conv
