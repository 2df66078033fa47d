// Depthwise convolution, directly, with a few outputs' sums in registers.
//   nhwc: a vector is some channels of one pixel
//   nchw: a vector is some pixels of one row, read from a padded copy of the plane
#include "kernels/conv/eigen_depthwise.hpp"

#include <array>

#include "kernels/backends/eigen/arrays.hpp"

namespace bench::conv {
namespace {

using namespace eigen;
using Vector = Lanes<float>;

constexpr Index kWidth = kLanes<float>;
constexpr Index kAtOnce = 4;  // Independent sums, to hide the latency of a multiply-add.

Eigen::Map<const Vector> vector_at(const float* data) { return Eigen::Map<const Vector>(data); }

class ChannelsLast {
 public:
  explicit ChannelsLast(const Setup& setup)
      : shape_(shape_of(setup.problem)),
        x_(setup.tensor<float>(kX)),
        y_(setup.tensor<float>(kY)),
        taps_(shape_.depth() * shape_.c) {
    const float* filter = setup.tensor<float>(kFilter);
    for (Index i = 0; i < shape_.depth() * shape_.c; ++i)
      taps_.data()[i % shape_.depth() * shape_.c + i / shape_.depth()] = filter[i];
    for (Index q = 0; q < shape_.q(); ++q)
      columns_.push_back(inside(q * shape_.stride.width - shape_.pad.width, shape_.dilation.width, shape_.s, shape_.w));
  }

  void operator()(Member member) const {
    const Shape& s = shape_;
    const Index p = s.p();
    const Index q = s.q();
    const Range lines = member.share(s.n * p);
    for (Index line = lines.begin; line < lines.end; ++line) {
      const Index top = line % p * s.stride.height - s.pad.height;
      const Range rows = inside(top, s.dilation.height, s.r, s.h);
      for (Index column = 0; column < q;) {
        const Range taps = columns_[column];
        const Index corner = ((line / p * s.h + top) * s.w + column * s.stride.width - s.pad.width) * s.c;
        const Index out = (line * q + column) * s.c;
        const bool are_alike =
            column + kAtOnce <= q && taps.size() == s.s && columns_[column + kAtOnce - 1].size() == s.s;
        are_alike ? convolve<kAtOnce>(corner, {rows, taps}, out) : convolve<1>(corner, {rows, taps}, out);
        column += are_alike ? kAtOnce : 1;
      }
    }
  }

 private:
  /// Neighbouring pixels that have the same taps inside the image. `corner` is where the first one's window starts.
  template <Index kPixels>
  void convolve(Index corner, Tile taps, Index out) const {
    Index channel = 0;
    for (; channel + kWidth <= shape_.c; channel += kWidth) sum<Vector, kPixels>(corner, taps, channel, out);
    for (; channel < shape_.c; ++channel) sum<Eigen::Array<float, 1, 1>, kPixels>(corner, taps, channel, out);
  }

  template <class Pack, Index kPixels>
  void sum(Index corner, Tile taps, Index channel, Index out) const {
    const Shape& s = shape_;
    std::array<Pack, kPixels> sums;
    sums.fill(Pack::Zero());
    for (Index r = taps.rows.begin; r < taps.rows.end; ++r) {
      for (Index tap = taps.columns.begin; tap < taps.columns.end; ++tap) {
        const Pack weights = Eigen::Map<const Pack>(taps_.data() + (r * s.s + tap) * s.c + channel);
        const float* in = x_ + (corner + (r * s.dilation.height * s.w + tap * s.dilation.width) * s.c + channel);
#pragma GCC unroll 4
        for (Index i = 0; i < kPixels; ++i) sums[i] += weights * Eigen::Map<const Pack>(in + i * s.stride.width * s.c);
      }
    }
    for (Index i = 0; i < kPixels; ++i) Eigen::Map<Pack>(y_ + out + i * s.c + channel) = sums[i];
  }

  Shape shape_;
  const float* x_;
  float* y_;
  Buffer<float> taps_;          ///< [r,s,c]
  std::vector<Range> columns_;  ///< For each output column, the taps that lie inside the image.
};

class ChannelsFirst {
 public:
  explicit ChannelsFirst(const Setup& setup)
      : shape_(shape_of(setup.problem)),
        x_(setup.tensor<float>(kX)),
        filter_(setup.tensor<float>(kFilter)),
        y_(setup.tensor<float>(kY)),
        pitch_(round_up((shape_.w + 2 * shape_.pad.width) / shape_.stride.width + kWidth + 1, kWidth)),
        phase_floats_((shape_.h + 2 * shape_.pad.height + kAtOnce * shape_.stride.height) * pitch_),
        copies_(setup.threads * shape_.stride.width * phase_floats_) {
    for (Index tap = 0; tap < shape_.depth(); ++tap)
      offsets_.push_back(place(tap / shape_.s * shape_.dilation.height, tap % shape_.s * shape_.dilation.width));
  }

  void operator()(Member member) const {
    const Shape& s = shape_;
    const Index p = s.p();
    const Index q = s.q();
    float* copy = copies_.data() + member.index * s.stride.width * phase_floats_;
    const Range planes = member.share(s.n * s.c);
    for (Index plane = planes.begin; plane < planes.end; ++plane) {
      fill_copy(x_ + plane * s.h * s.w, copy);
      for (Index row = 0; row < p; row += kAtOnce) {
        // Right to left, and top to bottom, so that what a row's last vector spills is overwritten.
        for (Index column = (q - 1) / kWidth * kWidth; column >= 0; column -= kWidth) {
          const std::array<Vector, kAtOnce> sums =
              sum(copy + row * s.stride.height * pitch_ + column, filter_ + plane % s.c * s.depth());
          for (Index i = 0; i < std::min(kAtOnce, p - row); ++i) {
            const Index at = (plane * p + row + i) * q + column;
            if (at + kWidth <= planes.end * p * q) {
              Eigen::Map<Vector>(y_ + at) = sums[i];
            } else {
              std::copy_n(sums[i].data(), std::min(kWidth, q - column), y_ + at);
            }
          }
        }
      }
    }
  }

 private:
  /// The padded plane's columns are dealt to one phase for each step of the stride, so that every load is contiguous.
  [[nodiscard]] Index place(Index row, Index column) const {
    return column % shape_.stride.width * phase_floats_ + row * pitch_ + column / shape_.stride.width;
  }

  void fill_copy(const float* image, float* copy) const {
    const Shape& s = shape_;
    for (Index first = 0; first < std::min(s.stride.width, s.w); ++first) {
      const Index count = ceil_div(s.w - first, s.stride.width);
      float* to = copy + place(s.pad.height, s.pad.width + first);
      for (const float* from = image + first; from < image + s.h * s.w; from += s.w, to += pitch_) {
        if (s.stride.width == 1) std::copy_n(from, count, to);
        for (Index i = 0; i < count && s.stride.width > 1; ++i) to[i] = from[i * s.stride.width];
      }
    }
  }

  [[nodiscard]] std::array<Vector, kAtOnce> sum(const float* corner, const float* weights) const {
    std::array<Vector, kAtOnce> sums;
    sums.fill(Vector::Zero());
    for (const Index offset : offsets_) {
      const float weight = *weights++;
#pragma GCC unroll 4
      for (Index i = 0; i < kAtOnce; ++i)
        sums[i] += weight * vector_at(corner + offset + i * shape_.stride.height * pitch_);
    }
    return sums;
  }

  Shape shape_;
  const float* x_;
  const float* filter_;
  float* y_;
  Index pitch_;
  Index phase_floats_;
  Buffer<float> copies_;  ///< [thread,phase,row,pitch]; its padding stays zero.
  std::vector<Index> offsets_;
};

}  // namespace

TeamWork depthwise_work(const Setup& setup) {
  return shape_of(setup.problem).nchw ? TeamWork(ChannelsFirst(setup)) : TeamWork(ChannelsLast(setup));
}

}  // namespace bench::conv
