// The 1×1 convolution of cuda_pointwise.cu, on Hopper. The TMA moves runs of 64 pixels, so each image counts as whole
// runs. Its last run is moved back to end with the image, and computes a few pixels again.
// Mapping: that of the persistent kernel, with filters as rows and the runs of all images as columns.
// Limits: sm_90a; fp16 and bf16; the channels and an image's pixels are whole 16-byte vectors.
#include "kernels/backends/cuda/divisor.cuh"
#include "kernels/conv/cuda_convolution.cuh"
#include "kernels/matmul/hopper/persistent_candidates.cuh"

namespace bench::conv {
namespace {

using namespace gpu;

struct Runs {
  explicit Runs(Index pixels)
      : by_image(round_up<Index>(pixels, kTmaTile)), last(std::max<Index>(0, pixels - kTmaTile)) {}

  /// The image (y) and first pixel (x) of the run that starts at this column.
  [[nodiscard]] __device__ int2 at(int column) const {
    const auto [image, pixel] = by_image.split(column);
    return {min(pixel, last), image};
  }

  Divisor by_image;
  int last;
};

/// A tile that reaches into the next image's channels meets the zeros with which the TMA fills up the filter.
template <class Element>
struct TmaPlanes : TmaMatrix<Element, false> {
  using Line = int2;

  TmaPlanes(const Element* x, const Shape& shape)
      : TmaMatrix<Element, false>({x, shape.h * shape.w, shape.n * shape.c, false}),
        runs(shape.h * shape.w),
        c(shape.c) {}
  __device__ Line line(int first) const { return runs.at(first); }
  __device__ void load(ptx::TmaDestination to, Line line, int k) const {
    ptx::tma_load(to, this->map, line.y * c + k, line.x);
  }

  Runs runs;
  int c;
};

template <class Element>
struct OutputPlanes : TmaOutput<Element> {
  __device__ void store(int row, int column, unsigned from) const {
    const int2 run = runs.at(column);
    ptx::tma_store(this->map, run.y, row, run.x, from);
  }

  Runs runs;
};

}  // namespace

template <class Element>
std::vector<Candidate> hopper_pointwise_gemms(const Setup& setup, const Convolution<Element>& convolution) {
  const Shape& shape = convolution.shape;
  const Index pixels = shape.h * shape.w;
  // Smaller images would leave much of a run empty.
  if (!is_hopper() || pixels < kTmaTile / 2) return {};
  using Filters = TmaMatrix<Element, true>;
  const PersistentProduct<Filters, TmaPlanes<Element>, TmaEpilogue<OutputPlanes<Element>>> product{
      {shape.k, shape.n * round_up<Index>(pixels, kTmaTile), shape.c},
      Filters({convolution.filter, shape.k, shape.c, true}),
      {convolution.x, shape},
      {{convolution.y, shape.k, pixels, shape.n}, Runs(pixels)}};
  return product.template candidates<WgmmaTile{64, 128, 1, 8}, kTile128x128, kTile192x128, kTile128x256>(setup,
                                                                                                         "planes ");
}

template std::vector<Candidate> hopper_pointwise_gemms(const Setup&, const Convolution<__half>&);
template std::vector<Candidate> hopper_pointwise_gemms(const Setup&, const Convolution<__nv_bfloat16>&);

}  // namespace bench::conv
