// The own convolution: picks the kernels that suit a shape, and brings the image and the filter into the layout that
// they take. cuDNN gets both as they are stored, so every rearrangement, the filter's too, is part of each timed call.
#include "kernels/conv/cuda_convolution.cuh"
#include "kernels/conv/cuda_parts.cuh"
#include "kernels/conv/cuda_space_to_depth.cuh"
#include "kernels/conv/cuda_transpose.cuh"
#include "kernels/matmul/sizes.hpp"
#include "kernels/matmul/skinny/candidates.hpp"
#include "kernels/matmul/tensor_core_product.hpp"
#include "kernels/sdk/backend.hpp"

namespace bench::conv {
namespace {

using namespace gpu;

bool is_depthwise(const Shape& shape) { return shape.groups == shape.c && shape.groups == shape.k; }

bool is_pointwise(const Shape& shape) {
  return shape.r * shape.s * shape.groups == 1 && shape.stride == Extent{1, 1} && shape.pad == Extent{0, 0};
}

Pixels image_of(const Shape& shape) { return {shape.n, shape.h, shape.w, shape.groups, shape.group_c()}; }
Pixels filter_of(const Shape& shape) { return {shape.k, shape.r, shape.s, 1, shape.group_c()}; }

/// In NHWC a pointwise layer is the plain product y[pixels,k] = x[pixels,c] · filter[k,c]ᵀ, which has more kernels.
template <class Element>
std::vector<Candidate> plain_products(const Setup& setup, const Convolution<Element>& convolution) {
  const auto& [shape, x, filter, y, room] = convolution;
  if (!is_pointwise(shape)) return {};
  const int pixels = narrow(shape.pixels());
  const int k = narrow(shape.k);
  const int c = narrow(shape.c);
  return joined(
      {skinny_products<Element>(setup, {pixels, k, c, x, filter, y, c, c, true}),
       tensor_core_products<Element>(setup, "plain ", {pixels, k, c, {x, pixels, c, true}, {filter, k, c, true}, y})});
}

/// Needs no copy, whatever the layer.
template <class Element>
Launch prepare_portable(const Setup& setup, const Convolution<Element>& convolution) {
  Sequence sequence(setup);
  for (Index first_group = 0; first_group < convolution.shape.groups; first_group += kMostGridRows) {
    sequence.add(fastest_of(sequence.setup(), implicit_gemms(setup, convolution, first_group)));
  }
  return sequence.launch();
}

template <class Element>
Launch prepare_implicit(const Setup& setup, const Convolution<Element>& convolution) {
  constexpr Index kLeastHopperChannels = 32;  // Half of a TMA tile.
  const Shape& shape = convolution.shape;
  if constexpr (!std::is_same_v<Element, float>) {
    if (shape.groups == 1 && shape.c >= kLeastHopperChannels) {
      return fastest_of(setup, joined({plain_products(setup, convolution), shifted_rows(setup, convolution),
                                       hopper_gemms(setup, convolution), implicit_gemms(setup, convolution, 0)}));
    }
  }
  return prepare_portable(setup, convolution);
}

template <class Element>
Launch prepare_aligned(const Setup& setup, const Convolution<Element>& convolution) {
  if constexpr (std::is_same_v<Element, float>) {
    if (suits_winograd(convolution)) {
      return fastest_way(setup, {{"winograd", [&] { return prepare_winograd(setup, convolution); }},
                                 {"implicit", [&] { return prepare_implicit(setup, convolution); }}});
    }
  }
  return prepare_implicit(setup, convolution);
}

template <class Element>
Launch prepare_nhwc(const Setup& setup, const Convolution<Element>& convolution) {
  constexpr int kSize = Vector<Element>::kSize;
  const Shape& shape = convolution.shape;
  if (shape.group_c() % kSize == 0) return prepare_aligned(setup, convolution);

  const Extent block = best_block(shape, kSize);
  const Shape whole = merged_shape(shape, block, kSize);
  const Index filter_size = whole.k * whole.depth();
  const Parts parts(shape, whole.x_strides().outer * sizeof(Element), convolution.step_room(filter_size));
  const Shape merged = merged_shape(parts.shape(), block, kSize);
  const Index x_size = merged.n * merged.x_strides().outer;
  if (!convolution.copies_fit(filter_size, x_size)) return prepare_portable(setup, convolution);
  const SpaceToDepth<Element> x(setup, image_of(shape), image_of(merged), block, shape.pad);
  const SpaceToDepth<Element> filter(setup, filter_of(shape), filter_of(merged), block);
  const Index room = convolution.room_after(x_size + filter_size);
  // With several parts, Winograd's algorithm would take its workspace for each.
  const auto prepare = parts.is_whole() ? prepare_aligned<Element> : prepare_implicit<Element>;
  Sequence sequence(setup);
  sequence.add({[=] { filter.fill(convolution.filter); }, "folded " + by(block.height, block.width)});
  parts.for_each([&](PartStart start) {
    sequence.add({[=] {
      x.fill(convolution.x + start.image * shape.x_strides().outer, start.output_row * shape.stride.height);
    }});
    Element* const y = convolution.y + start.image * shape.y_strides().outer + start.output_row * shape.y_strides().row;
    sequence.add(prepare(sequence.setup(), {merged, x.data(), filter.data(), y, room}));
  });
  return sequence.launch();
}

/// The elements of an NCHW filter's copy; none where both layouts store it alike.
Index transposed_filter_size(const Shape& shape) {
  return shape.group_c() > 1 && shape.r * shape.s > 1 ? shape.k * shape.depth() : 0;
}

Index image_size(const Shape& shape) { return shape.x_strides().outer + shape.y_strides().outer; }

template <class Element>
Launch prepare_through_nhwc(const Setup& setup, const Convolution<Element>& convolution, const Parts& parts) {
  const Strides x_strides = convolution.shape.x_strides();
  const Strides y_strides = convolution.shape.y_strides();
  Shape part = parts.shape();
  part.nchw = false;
  const Index taps = part.r * part.s;
  const Index x_size = part.n * part.x_strides().outer;
  const Index y_size = part.n * part.y_strides().outer;
  const Index filter_size = transposed_filter_size(part);
  const Workspace<Element> x(setup, x_size);
  const Workspace<Element> filter(setup, filter_size);
  const Workspace<Element> y(setup, y_size);
  cudaStream_t stream = stream_of(setup);
  const auto bring_in = [=](PartStart start) {
    if (start.image + start.output_row == 0 && filter_size > 0)
      transpose(convolution.filter, Columns(taps), part.k, part.group_c(), taps, filter.data(), Columns(part.group_c()),
                stream);
    transpose(convolution.x + start.image * x_strides.outer,
              Columns(x_strides.channel, parts.input_row(start) * x_strides.row), part.n, part.c, part.h * part.w,
              x.data(), Columns(part.c), stream);
  };
  bring_in({});  // So that the tuner has real values.
  const Launch inner =
      prepare_nhwc<Element>(setup, {part, x.data(), filter_size > 0 ? filter.data() : convolution.filter, y.data(),
                                    convolution.room_after(x_size + y_size + filter_size)});
  const auto run = [=] {
    parts.for_each([&](PartStart start) {
      bring_in(start);
      inner.run();
      transpose(y.data(), Columns(part.k), part.n, part.p() * part.q(), part.k,
                convolution.y + start.image * y_strides.outer,
                Columns(y_strides.channel, start.output_row * y_strides.row), stream);
    });
  };
  return {run, inner.algorithm};
}

template <class Element>
std::vector<Candidate> pointwise_candidates(const Setup& setup, const Convolution<Element>& convolution) {
  const Shape& shape = convolution.shape;
  if (!is_pointwise(shape) || !rows_are_aligned(convolution.x, shape.h * shape.w) ||
      !rows_are_aligned(convolution.filter, shape.c))
    return {};
  if constexpr (std::is_same_v<Element, float>) {
    return pointwise_gemms(setup, convolution);
  } else {
    return hopper_pointwise_gemms(setup, convolution);
  }
}

template <class Element>
Launch prepare_nchw(const Setup& setup, const Convolution<Element>& convolution) {
  const Index filter_size = transposed_filter_size(convolution.shape);
  const Parts parts(convolution.shape, image_size(convolution.shape) * sizeof(Element),
                    convolution.step_room(filter_size));
  std::vector<Variant<Launch>> ways;
  if (convolution.copies_fit(filter_size, parts.shape().n * image_size(parts.shape()))) {
    ways.push_back({"through NHWC", [&] { return prepare_through_nhwc(setup, convolution, parts); }});
  } else {
    ways.push_back({"without copies", [&] { return prepare_portable(setup, convolution); }});
  }
  const std::vector<Candidate> pointwise = pointwise_candidates(setup, convolution);
  if (!pointwise.empty()) ways.push_back({"as stored", [&] { return fastest_of(setup, pointwise); }});
  return fastest_way(setup, ways);
}

Launch prepare(const Setup& setup) {
  return with_element(setup.problem, [&]<class Element>() {
    const Convolution<Element> convolution{shape_of(setup.problem), setup.tensor<Element>(kX),
                                           setup.tensor<Element>(kFilter), setup.tensor<Element>(kY)};
    if (is_depthwise(convolution.shape))
      return fastest_of(setup,
                        joined({depthwise_patch_kernels(setup, convolution), depthwise_kernels(setup, convolution)}));
    return convolution.shape.nchw ? prepare_nchw(setup, convolution) : prepare_nhwc(setup, convolution);
  });
}

const Register kCuda([] {
  return Implementation{.name = "cuda",
                        .operations = {"conv"},
                        .precisions = {Precision::fp32, Precision::fp16, Precision::bf16},
                        .prepare = prepare};
});

}  // namespace
}  // namespace bench::conv
