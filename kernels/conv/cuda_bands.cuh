// A convolution whose copies would be too large for even one image. It takes each image in bands of output rows. A
// band's inputs are copied out with their rows of padding, so that all bands are one and the same small convolution.
// Limits: a band has at least one row of outputs.
#pragma once

#include "kernels/backends/cuda/copy_columns.cuh"
#include "kernels/conv/cuda_convolution.cuh"

namespace bench::conv {

/// Whether a step that copies `image_bytes` of each image needs bands.
template <class Element>
bool needs_bands(const Convolution<Element>& convolution, Index image_bytes) {
  return convolution.shape.p() > 1 && image_bytes > convolution.step_room();
}

/// `prepare` takes a band, and would copy `image_bytes` of a whole image.
template <class Element>
Launch prepare_in_bands(const Setup& setup, const Convolution<Element>& convolution, Index image_bytes,
                        Launch (*prepare)(const Setup&, const Convolution<Element>&)) {
  const Shape& shape = convolution.shape;
  const Strides x_strides = shape.x_strides();
  const Strides y_strides = shape.y_strides();
  const Index all_bytes = image_bytes + (x_strides.outer + y_strides.outer) * sizeof(Element);
  // Half of the room is left for the filter, for the rows that bands share, and for later steps.
  const Index rows = gpu::part_size(shape.p(), ceil_div(all_bytes, shape.p()), convolution.room / 2);
  Shape band = shape;
  band.n = 1;
  band.h = (rows - 1) * shape.stride.height + (shape.r - 1) * shape.dilation.height + 1;
  band.pad.height = 0;
  const Index x_size = band.x_strides().outer;
  const Index y_size = band.y_strides().outer;
  const gpu::Workspace<Element> x(setup, x_size);
  const gpu::Workspace<Element> y(setup, y_size);
  // A band is a stretch of each channel's plane, or in NHWC of the whole image.
  const Index x_planes = shape.nchw ? shape.c : 1;
  const Index y_planes = shape.nchw ? shape.k : 1;
  cudaStream_t stream = gpu::stream_of(setup);
  const auto bring_in = [=](Index image, Index first) {
    gpu::copy_columns<Element>({convolution.x + image * x_strides.outer, x_strides.outer / x_planes,
                                (first * shape.stride.height - shape.pad.height) * x_strides.row},
                               {x.data(), x_size / x_planes}, x_planes, x_size / x_planes, stream);
  };
  bring_in(0, 0);  // So that the tuner has real values.
  const Index room = convolution.room_after((x_size + y_size) * sizeof(Element));
  const Launch inner = prepare(setup, {band, x.data(), convolution.filter, y.data(), room});
  const auto run = [=] {
    for (Index image = 0; image < shape.n; ++image) {
      gpu::for_each_part(shape.p(), rows, [&](Index first) {
        bring_in(image, first);
        inner.run();
        gpu::copy_columns<Element>(
            {y.data(), y_size / y_planes},
            {convolution.y + image * y_strides.outer, y_strides.outer / y_planes, first * y_strides.row}, y_planes,
            y_size / y_planes, stream);
      });
    }
  };
  return {run, "in bands" + std::string(kPartSeparator) + inner.algorithm};
}

}  // namespace bench::conv
