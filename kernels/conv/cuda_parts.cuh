// Divides a convolution whose copies would be too large into equal parts: some of its images, or where even one is too
// large, a band of an image's output rows. A band's copy includes its rows of padding.
// Limits: a band has at least one row of outputs.
#pragma once

#include "kernels/conv/cuda_convolution.cuh"

namespace bench::conv {

/// Where a part starts.
struct PartStart {
  Index image = 0;
  Index output_row = 0;
};

class Parts {
 public:
  /// For a step that copies `image_bytes` of each image, and has `room` for that.
  Parts(const Shape& whole, Index image_bytes, Index room) : whole_(whole), part_(whole) {
    part_.n = gpu::part_size(whole.n, image_bytes, room);
    if (image_bytes <= room) return;
    const Index rows = gpu::part_size(whole.p(), ceil_div(image_bytes, whole.p()), room);
    part_.h = (rows - 1) * whole.stride.height + (whole.r - 1) * whole.dilation.height + 1;
    part_.pad.height = 0;
  }

  /// Of each part.
  [[nodiscard]] const Shape& shape() const { return part_; }
  [[nodiscard]] bool is_whole() const { return part_.pixels() == whole_.pixels(); }

  /// The row of the image that is the part's first. It is negative within the padding.
  [[nodiscard]] Index input_row(PartStart start) const {
    return start.output_row * whole_.stride.height - whole_.pad.height + part_.pad.height;
  }

  void for_each(const auto& work) const {
    gpu::for_each_part(whole_.n, part_.n, [&](Index image) {
      gpu::for_each_part(whole_.p(), part_.p(), [&](Index row) { work(PartStart{image, row}); });
    });
  }

 private:
  Shape whole_, part_;
};

}  // namespace bench::conv
