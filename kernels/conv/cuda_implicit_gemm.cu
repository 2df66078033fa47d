// Implicit GEMM: convolution as the product y[pixels,k] = patches[pixels,r·s·c] · filterᵀ. The matrix of patches is
// never built; its operand computes each element's address in the image.
// Mapping: that of the tiled product, with a block for each tile of each group.
// Limits: NHWC, with a group's channels in whole 16-byte vectors; 32-bit indices.
#include "kernels/backends/cuda/divisor.cuh"
#include "kernels/conv/cuda_convolution.cuh"
#include "kernels/matmul/tiled/candidates.cuh"
#include "kernels/matmul/tiled/mma_loop.cuh"
#include "kernels/matmul/tiled/simt_loop.cuh"
#include "kernels/matmul/tiled/store_rows.cuh"

namespace bench::conv {
namespace {

using namespace gpu;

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

  __device__ Line line(int index) const {
    const auto [rows, column] = by_q.split(min(index, pixels - 1));
    const auto [image, row] = by_p.split(rows);
    const int top = row * stride.y - pad.y;
    const int left = column * stride.x - pad.x;
    return {top, left, ((image * h + top) * w + left) * c + blockIdx.z * group_c};
  }

  __device__ Address<Element> at(const Line& line, int k) const {
    const auto [tap, channel] = by_channels.split(k);
    const auto [r, s] = by_s.split(tap);
    const unsigned down = r * dilation.y;
    const unsigned right = s * dilation.x;
    return {x + (line.offset + (down * w + right) * c + channel),
            k < depth && line.top + down < h && line.left + right < w};
  }

  const Element* x;
  Divisor by_q, by_p, by_channels, by_s;
  unsigned h, w, c, group_c;  // Unsigned, so that one comparison finds the padding on both sides.
  int pixels, depth;
  int2 stride, pad, dilation;
  bool aligned;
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
using Loops = std::conditional_t<std::is_same_v<Element, float>, LoopList<Simt32x64, Simt128x64, Simt128x128>,
                                 LoopList<Mma64x32, Mma64x64, Mma128x64, Mma128x128>>;

}  // namespace

template <class Element>
std::vector<Candidate> implicit_gemms(const Setup& setup, const Convolution<Element>& convolution, Index first_group) {
  const Shape& shape = convolution.shape;
  const Index groups = std::min<Index>(shape.groups - first_group, kMostGridRows);
  const Index first_filter = first_group * shape.group_k();
  return product_candidates(
      setup, "", {shape.pixels(), shape.group_k(), shape.depth(), groups},
      Patches(convolution.x + first_group * shape.group_c(), shape),
      GroupFilters<Element>(convolution.filter + first_filter * shape.depth(), shape.group_k(), shape.depth()),
      StoreGroup<Element>(convolution.y + first_filter, shape.group_k(), shape.k), Loops<Element>{});
}

template std::vector<Candidate> implicit_gemms(const Setup&, const Convolution<float>&, Index);
template std::vector<Candidate> implicit_gemms(const Setup&, const Convolution<__half>&, Index);
template std::vector<Candidate> implicit_gemms(const Setup&, const Convolution<__nv_bfloat16>&, Index);

}  // namespace bench::conv
