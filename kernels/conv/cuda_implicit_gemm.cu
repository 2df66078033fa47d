// Convolution as the product y[pixels,k] = patches[pixels,r·s·c] · filterᵀ, where the patches are never built: the
// operand works out each element's place in the image. One block a tile of one group. fp32, NHWC.
#include "kernels/api/backend.hpp"
#include "kernels/backends/cuda/divisor.cuh"
#include "kernels/backends/cuda/tiled/product.cuh"
#include "kernels/backends/cuda/tiled/simt_loop.cuh"
#include "kernels/conv/problem.hpp"

namespace bench::conv {
namespace {

using namespace gpu;

struct Patches {
  using Element = float;
  static constexpr bool kAlongDepth = true;
  struct Line {
    int top, left;    ///< Of the patch, which may start in the padding.
    unsigned offset;  ///< Of that corner in x; it may wrap, and adding a valid tap's offset unwraps it.
  };

  Patches(const float* x, const Shape& shape)
      : x(x),
        by_q(shape.q()),
        by_p(shape.p()),
        by_channels(shape.group_c()),
        by_s(shape.s),
        h(shape.h),
        w(shape.w),
        c(shape.c),
        group_c(shape.group_c()),
        pixels(shape.pixels()),
        depth(shape.depth()),
        stride{narrow(shape.stride.width), narrow(shape.stride.height)},
        pad{narrow(shape.pad.width), narrow(shape.pad.height)},
        dilation{narrow(shape.dilation.width), narrow(shape.dilation.height)},
        aligned(rows_are_aligned(x, shape.group_c())) {}

  __device__ Line line(int index) const {
    const auto [rows, column] = by_q.split(min(index, pixels - 1));
    const auto [image, row] = by_p.split(rows);
    const int top = row * stride.y - pad.y;
    const int left = column * stride.x - pad.x;
    return {top, left, ((image * h + top) * w + left) * c + blockIdx.z * group_c};
  }

  __device__ Address<float> at(const Line& line, int k) const {
    const auto [tap, channel] = by_channels.split(k);
    const auto [r, s] = by_s.split(tap);
    const unsigned down = r * dilation.y;
    const unsigned right = s * dilation.x;
    return {x + (line.offset + (down * w + right) * c + channel),
            k < depth && line.top + down < h && line.left + right < w};
  }

  const float* x;
  Divisor by_q, by_p, by_channels, by_s;
  unsigned h, w, c, group_c;  // Unsigned, so that one comparison finds the padding on both sides.
  int pixels, depth;
  int2 stride, pad, dilation;
  bool aligned;
};

struct GroupFilters : DepthMajor<float> {
  using DepthMajor::DepthMajor;
  __device__ Line line(int index) const {
    Line filter = DepthMajor::line(index);
    filter.start += blockIdx.z * lines * depth;
    return filter;
  }
};

struct StoreGroup : StoreRows {
  using StoreRows::StoreRows;
  __device__ void operator()(int row, int column, float4 sums) const {
    StoreRows group = *this;
    group.data += blockIdx.z * columns;
    group(row, column, sums);
  }
};

std::string supports(const Problem& problem) {
  const Shape shape = shape_of(problem);
  if (shape.nchw) return "the own convolution takes only NHWC";
  return shape.groups > Index{kMostGridRows} ? "the own convolution takes at most 65535 groups" : "";
}

Launch prepare(const Setup& setup) {
  const Shape shape = shape_of(setup.problem);
  return fastest_product(setup, "", {shape.pixels(), shape.group_k(), shape.depth(), shape.groups},
                         Patches(setup.tensor<float>(kX), shape),
                         GroupFilters(setup.tensor<float>(kFilter), shape.group_k(), shape.depth()),
                         StoreGroup(setup.tensor<float>(kY), shape.group_k(), shape.k),
                         LoopList<Simt128x64, Simt32x64, Simt128x64, Simt128x128>{});
}

const Register kCuda([] { return Implementation{"cuda", {"conv"}, {Precision::fp32}, supports, prepare}; });

}  // namespace
}  // namespace bench::conv
