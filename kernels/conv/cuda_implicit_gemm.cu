// Implicit GEMM: convolution as the product y[pixels,k] = patches[pixels,r·s·c] · filterᵀ. The matrix of patches is
// never built; its operand computes each element's address in the image.
// Mapping: that of the tiled product, with a block for each tile of each group.
// Limits: 32-bit indices. In NCHW, or if a group's channels are not whole 16-byte vectors, it reads an element at a
// time, and is slower.
#include "kernels/backends/cuda/divisor.cuh"
#include "kernels/backends/cuda/math.cuh"
#include "kernels/conv/cuda_convolution.cuh"
#include "kernels/matmul/tiled/candidates.cuh"
#include "kernels/matmul/tiled/mma_loop.cuh"
#include "kernels/matmul/tiled/simt_loop.cuh"
#include "kernels/matmul/tiled/store_rows.cuh"

namespace bench::conv {
namespace {

using namespace gpu;

struct Corner {
  int image, top, left;
};

template <class Stored>
struct Patches {
  using Element = Stored;
  static constexpr bool kIsKMajor = true;
  struct Line {
    int top, left;    ///< The patch's corner, which may lie in the padding.
    unsigned offset;  ///< That corner's offset in x, modulo 2^32. Adding a valid tap's offset gives a true one.
  };

  Patches(const Element* x, const Shape& shape)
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
        stride(xy(shape.stride)),
        pad(xy(shape.pad)),
        dilation(xy(shape.dilation)),
        aligned(rows_are_aligned(x, shape.group_c())) {}

  __device__ Corner corner(int index) const {
    const auto [rows, column] = by_q.split(min(index, pixels - 1));
    const auto [image, row] = by_p.split(rows);
    const int top = row * stride.y - pad.y;
    const int left = column * stride.x - pad.x;
    return {image, top, left};
  }

  __device__ bool has(const Line& line, int k, unsigned down, unsigned right) const {
    return k < depth && line.top + down < h && line.left + right < w;
  }

  __device__ Line line(int index) const {
    const auto [image, top, left] = corner(index);
    return {top, left, ((image * h + top) * w + left) * c + blockIdx.z * group_c};
  }

  __device__ Address<Element> at(const Line& line, int k) const {
    const auto [tap, channel] = by_channels.split(k);
    const auto [r, s] = by_s.split(tap);
    const unsigned down = r * dilation.y;
    const unsigned right = s * dilation.x;
    return {x + (line.offset + (down * w + right) * c + channel), has(line, k, down, right)};
  }

  const Element* x;
  Divisor by_q, by_p, by_channels, by_s;
  unsigned h, w, c, group_c;  // Unsigned, so that one comparison finds the padding on both sides.
  int pixels, depth;
  int2 stride, pad, dilation;
  bool aligned;
};

/// In NCHW, whose filters run along the channels, then the rows, then the columns.
template <class Element>
struct PlanarPatches : Patches<Element> {
  using Base = Patches<Element>;
  using typename Base::Line;

  PlanarPatches(const Element* x, const Shape& shape) : Base(x, shape), by_r(shape.r) { this->aligned = false; }

  __device__ Line line(int index) const {
    const auto [image, top, left] = this->corner(index);
    return {top, left, ((image * this->c + blockIdx.z * this->group_c) * this->h + top) * this->w + left};
  }

  __device__ Address<Element> at(const Line& line, int k) const {
    const auto [rows, s] = this->by_s.split(k);
    const auto [channel, r] = by_r.split(rows);
    const unsigned down = r * this->dilation.y;
    const unsigned right = s * this->dilation.x;
    return {this->x + (line.offset + (channel * this->h + down) * this->w + right), this->has(line, k, down, right)};
  }

  Divisor by_r;
};

template <class Element>
struct GroupFilters : KMajor<Element> {
  using Base = KMajor<Element>;
  using Base::Base;
  __device__ typename Base::Line line(int index) const {
    typename Base::Line filter = Base::line(index);
    filter.start += blockIdx.z * this->lines * this->depth;
    return filter;
  }
};

template <class Element>
struct StoreGroup : StoreRows<Element> {
  using StoreRows<Element>::StoreRows;
  __device__ void operator()(int row, int column, float4 sums) const {
    StoreRows<Element> group = *this;
    group.data += blockIdx.z * this->columns;
    group(row, column, sums);
  }
};

template <class Element>
struct StorePlanarGroup {
  StorePlanarGroup(Element* y, const Shape& shape)
      : y(y), by_pixels(shape.p() * shape.q()), pixels(shape.p() * shape.q()), k(shape.k), group_k(shape.group_k()) {}

  __device__ void operator()(int row, int column, float4 sums) const {
    const auto [image, pixel] = by_pixels.split(row);
    Element* const to = y + ((image * k + blockIdx.z * group_k + column) * pixels + pixel);
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      if (column + i < group_k) to[i * pixels] = component(sums, i);
    }
  }

  Element* y;
  Divisor by_pixels;
  unsigned pixels, k, group_k;
};

template <class Element>
using GatheringLoop = LoopList<std::conditional_t<std::is_same_v<Element, float>, Simt32x64, Mma64x64>>;

template <class Element>
using Loops = std::conditional_t<std::is_same_v<Element, float>, LoopList<Simt32x64, Simt128x64, Simt128x128>,
                                 LoopList<Mma64x32, Mma64x64, Mma128x64, Mma128x128>>;

}  // namespace

template <class Element>
std::vector<Candidate> implicit_gemms(const Setup& setup, const Convolution<Element>& convolution, Index first_group) {
  const Shape& shape = convolution.shape;
  const Index groups = std::min<Index>(shape.groups - first_group, kMostGridRows);
  const Index first_filter = first_group * shape.group_k();
  const ProductSizes sizes{shape.pixels(), shape.group_k(), shape.depth(), groups};
  const Element* const x = convolution.x + first_group * shape.group_c() * shape.x_strides().channel;
  const GroupFilters<Element> filters(convolution.filter + first_filter * shape.depth(), shape.group_k(),
                                      shape.depth());
  Element* const y = convolution.y + first_filter * shape.y_strides().channel;
  if (shape.nchw) {
    return product_candidates(setup, "gathered ", sizes, PlanarPatches(x, shape), filters, StorePlanarGroup(y, shape),
                              LoopList<>{}, GatheringLoop<Element>{});
  }
  const Patches patches(x, shape);
  return product_candidates(setup, patches.aligned ? "" : "gathered ", sizes, patches, filters,
                            StoreGroup<Element>(y, shape.group_k(), shape.k), Loops<Element>{},
                            GatheringLoop<Element>{});
}

template std::vector<Candidate> implicit_gemms(const Setup&, const Convolution<float>&, Index);
template std::vector<Candidate> implicit_gemms(const Setup&, const Convolution<__half>&, Index);
template std::vector<Candidate> implicit_gemms(const Setup&, const Convolution<__nv_bfloat16>&, Index);

}  // namespace bench::conv
