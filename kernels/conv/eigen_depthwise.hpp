#pragma once

#include "kernels/backends/eigen/team.hpp"
#include "kernels/conv/problem.hpp"

namespace bench::conv {

/// One filter a channel. As a GEMM it would be one column wide. Long strides would waste the nchw form's padded copy.
inline bool suits_depthwise(const Shape& shape) {
  return shape.groups > 1 && shape.group_c() == 1 && shape.group_k() == 1 && shape.stride.height <= 4 &&
         shape.stride.width <= 4;
}

eigen::TeamWork depthwise_work(const Setup& setup);

/// The i in [0, count) for which start + i * step lies in [0, size).
inline eigen::Range inside(Index start, Index step, Index count, Index size) {
  const Index begin = std::min(count, ceil_div(std::max<Index>(0, -start), step));
  return {begin, std::clamp(ceil_div(std::max<Index>(0, size - start), step), begin, count)};
}

}  // namespace bench::conv
