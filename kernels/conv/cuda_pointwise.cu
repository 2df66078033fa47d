// A 1×1 convolution in NCHW is a plain product for each image: y[k,pixels] = filter[k,c] · x[c,pixels]. Here all images
// stand side by side as one wide matrix, so nothing is transposed.
// Mapping: that of the tiled product, with filters as rows and the pixels of all images as columns.
// Limits: fp32; the channels and an image's pixels are whole 16-byte vectors; 32-bit indices.
#include "kernels/backends/cuda/divisor.cuh"
#include "kernels/conv/cuda_convolution.cuh"
#include "kernels/matmul/tiled/candidates.cuh"
#include "kernels/matmul/tiled/simt_loop.cuh"

namespace bench::conv {
namespace {

using namespace gpu;

/// A tensor [n,channels,pixels] as a matrix with a row for each channel.
struct Planes {
  Planes(const Shape& shape, Index channels)
      : by_pixels(shape.h * shape.w), pixels(shape.h * shape.w), channels(channels), columns(shape.pixels()) {}

  [[nodiscard]] __device__ unsigned offset(int channel, int column) const {
    const auto [image, pixel] = by_pixels.split(column);
    return (image * channels + channel) * pixels + pixel;
  }

  Divisor by_pixels;
  unsigned pixels, channels, columns;
};

struct InputPlanes {
  using Element = float;
  using Line = int;
  static constexpr bool kIsKMajor = false;
  static constexpr bool aligned = true;

  __device__ static Line line(int index) { return index; }
  __device__ Address<float> at(unsigned line, unsigned k) const {
    return {x + (planes.offset(0, line) + k * planes.pixels), k < planes.channels && line < planes.columns};
  }

  const float* x;
  Planes planes;
};

struct StorePlanes {
  __device__ void operator()(int row, int column, float4 sums) const {
    *reinterpret_cast<float4*>(y + planes.offset(row, column)) = sums;
  }

  float* y;
  Planes planes;
};

}  // namespace

std::vector<Candidate> pointwise_gemms(const Setup& setup, const Convolution<float>& convolution) {
  const Shape& shape = convolution.shape;
  return product_candidates(setup, "planes ", {shape.k, shape.pixels(), shape.c},
                            KMajor<float>(convolution.filter, shape.k, shape.c),
                            InputPlanes{convolution.x, {shape, shape.c}}, StorePlanes{convolution.y, {shape, shape.k}},
                            LoopList<Simt64x128, Simt128x128>{});
}

}  // namespace bench::conv
