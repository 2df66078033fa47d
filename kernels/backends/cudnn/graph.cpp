#include "kernels/backends/cudnn/graph.hpp"

#include <cmath>

#include "kernels/backends/cudnn/frontend_graph.hpp"

namespace bench::cudnn {
namespace {

constexpr std::size_t kMostEngines = 24;
constexpr std::size_t kMostPointwiseEngines = 64;

/// An engine that only may reduce in less than fp32 stays, except in strict fp32: some of the fastest are marked so,
/// and the check would show it.
std::vector<fe::NumericalNote_t> notes_below(Precision precision) {
  using enum fe::NumericalNote_t;
  if (precision == Precision::fp32) return {DOWN_CONVERT_INPUTS, TENSOR_CORE, REDUCED_PRECISION_REDUCTION};
  if (storage_type(precision) == ElementType::f32) return {DOWN_CONVERT_INPUTS};
  return {};
}

std::vector<Index> pair(Extent extent) { return {extent.height, extent.width}; }

template <class Attributes>
Attributes geometry_of(const Convolution& convolution) {
  return Attributes()
      .set_stride(pair(convolution.stride))
      .set_padding(pair(convolution.pad))
      .set_dilation(pair(convolution.dilation));
}

/// With as many queries as keys the two alignments of a causal mask agree, and one query sees all keys.
template <class Attributes>
Attributes scale_and_mask_of(const Attention& attention) {
  const Index queries = attention.q.sizes[2];
  Attributes attributes;
  attributes.set_attn_scale(1 / std::sqrt(static_cast<float>(attention.q.sizes[3])));
  if (attention.is_causal && queries > 1) {
    attributes.set_diagonal_band_right_bound(0).set_diagonal_alignment(
        queries == attention.k.sizes[2] ? fe::DiagonalAlignment_t::TOP_LEFT : fe::DiagonalAlignment_t::BOTTOM_RIGHT);
  }
  return attributes;
}

Layout at(void* data, Layout layout) {
  layout.data = data;
  return layout;
}

Layout statistics_of(const Attention& attention) {
  const std::vector<Index>& sizes = attention.q.sizes;
  return {attention.statistics, {sizes[0], sizes[1], sizes[2], 1}, {sizes[1] * sizes[2], sizes[2], 1, 1}};
}

}  // namespace

std::vector<Candidate> convolution_candidates(const Setup& setup, const Convolution& convolution) {
  const auto graph = std::make_shared<Graph>(setup, "convolution");
  const Tensor x = graph->input(convolution.x);
  const Tensor filter = graph->input(convolution.filter);
  graph->output(graph->conv_fprop(x, filter, geometry_of<fe::graph::Conv_fprop_attributes>(convolution)),
                convolution.y);
  return graph->candidates(kMostEngines, notes_below(setup.problem.precision));
}

std::vector<Candidate> data_gradient_candidates(const Setup& setup, const Convolution& convolution) {
  const auto graph = std::make_shared<Graph>(setup, "data gradient");
  const Tensor d_y = graph->input(convolution.y);
  const Tensor filter = graph->input(convolution.filter);
  graph->output(graph->conv_dgrad(d_y, filter, geometry_of<fe::graph::Conv_dgrad_attributes>(convolution)),
                convolution.x);
  return graph->candidates(kMostEngines, notes_below(setup.problem.precision));
}

std::vector<Candidate> filter_gradient_candidates(const Setup& setup, const Convolution& convolution) {
  const auto graph = std::make_shared<Graph>(setup, "filter gradient");
  const Tensor d_y = graph->input(convolution.y);
  const Tensor x = graph->input(convolution.x);
  graph->output(graph->conv_wgrad(d_y, x, geometry_of<fe::graph::Conv_wgrad_attributes>(convolution)),
                convolution.filter);
  return graph->candidates(kMostEngines, notes_below(setup.problem.precision));
}

std::vector<Candidate> pointwise_candidates(const Setup& setup, cudnnPointwiseMode_t mode, Index count) {
  // The engines take images and not flat arrays, so the elements become the channels of a column of pixels.
  const Index channels = std::gcd(count, Index{256});
  const Layout flat{nullptr, {1, channels, count / channels, 1}, {count, 1, channels, channels}};
  const auto function = fe::graph::Pointwise_attributes().set_mode(fe::detail::convert_from_cudnn_type(mode));
  const auto graph = std::make_shared<Graph>(setup, "pointwise");
  const Tensor x = graph->input(at(setup.tensors[0], flat));
  const Tensor y = setup.tensors.size() == 2 ? graph->pointwise(x, function)
                                             : graph->pointwise(x, graph->input(at(setup.tensors[1], flat)), function);
  graph->output(y, at(setup.tensors.back(), flat));
  // No note is barred: the general engine carries the tensor-core note even for a plain sum.
  return graph->candidates(kMostPointwiseEngines, {});
}

std::vector<Candidate> pooling_candidates(const Setup& setup, const Pooling& pooling) {
  const auto attributes =
      fe::graph::Resample_attributes()
          .set_resampling_mode(pooling.is_mean ? fe::ResampleMode_t::AVGPOOL_INCLUDE_PADDING
                                               : fe::ResampleMode_t::MAXPOOL)
          .set_padding_mode(pooling.is_mean ? fe::PaddingMode_t::ZERO_PAD : fe::PaddingMode_t::NEG_INF_PAD)
          .set_window(pair(pooling.window))
          .set_stride(pair(pooling.stride))
          .set_pre_padding(pair(pooling.pad))
          .set_post_padding(pair(pooling.pad))
          .set_generate_index(false);
  const auto graph = std::make_shared<Graph>(setup, "pooling");
  graph->output(graph->resample(graph->input(pooling.x), attributes)[0], pooling.y);
  return graph->candidates(kMostEngines, {});
}

std::vector<Candidate> normalisation_candidates(const Setup& setup, const Normalisation& normalisation) {
  const Index width = normalisation.width;
  const auto graph = std::make_shared<Graph>(setup, "normalisation");
  graph->execute_through_frontend();
  const auto rows_at = [&](void* data, Index rows) {
    return Layout{data, {rows, width, 1, 1}, {width, 1, width, width}};
  };
  const Tensor x = graph->input(rows_at(normalisation.x, normalisation.rows));
  const Tensor weight = graph->input(rows_at(normalisation.weight, 1));
  Tensor epsilon =
      graph->tensor(fe::graph::Tensor_attributes(normalisation.epsilon).set_dim({1, 1, 1, 1}).set_stride({1, 1, 1, 1}));
  const auto inferring = [&](auto attributes) {
    return attributes.set_forward_phase(fe::NormFwdPhase_t::INFERENCE).set_epsilon(epsilon);
  };
  const Tensor y = normalisation.bias == nullptr
                       ? graph->rmsnorm(x, weight, inferring(fe::graph::Rmsnorm_attributes()))[0]
                       : graph->layernorm(x, weight, graph->input(rows_at(normalisation.bias, 1)),
                                          inferring(fe::graph::Layernorm_attributes()))[0];
  graph->output(y, rows_at(normalisation.y, normalisation.rows));
  return graph->candidates(kMostEngines, {});
}

std::vector<Candidate> attention_candidates(const Setup& setup, const Attention& attention) {
  const auto graph = std::make_shared<Graph>(setup, "attention");
  graph->execute_through_frontend();
  const bool keeps_statistics = attention.statistics != nullptr;
  const auto [o, statistics] =
      graph->sdpa(graph->input(attention.q), graph->input(attention.k), graph->input(attention.v),
                  scale_and_mask_of<fe::graph::SDPA_attributes>(attention).set_generate_stats(keeps_statistics));
  graph->output(o, at(attention.o, attention.q));
  if (keeps_statistics) {
    statistics->set_data_type(fe::DataType_t::FLOAT);
    graph->output(statistics, statistics_of(attention));
  }
  return graph->candidates(kMostEngines, {});
}

std::vector<Candidate> attention_backward_candidates(const Setup& setup, const Attention& attention,
                                                     const AttentionGradients& gradients) {
  const auto graph = std::make_shared<Graph>(setup, "attention gradient");
  graph->execute_through_frontend();
  const Tensor statistics = graph->input(statistics_of(attention));
  statistics->set_data_type(fe::DataType_t::FLOAT);
  auto attributes = scale_and_mask_of<fe::graph::SDPA_backward_attributes>(attention);
  if (attention.key_counts != nullptr) {
    const auto counts_at = [&](void* data) {
      Tensor counts = graph->input({data, {attention.q.sizes[0], 1, 1, 1}, {1, 1, 1, 1}});
      counts->set_data_type(fe::DataType_t::INT32);
      return counts;
    };
    attributes.set_padding_mask(true)
        .set_seq_len_q(counts_at(attention.query_counts))
        .set_seq_len_kv(counts_at(attention.key_counts));
  }
  const auto [d_q, d_k, d_v] = graph->sdpa_backward(
      graph->input(attention.q), graph->input(attention.k), graph->input(attention.v),
      graph->input(at(attention.o, attention.q)), graph->input(at(gradients.d_o, attention.q)), statistics, attributes);
  graph->output(d_q, at(gradients.d_q, attention.q));
  graph->output(d_k, at(gradients.d_k, attention.k));
  graph->output(d_v, at(gradients.d_v, attention.v));
  return graph->candidates(kMostEngines, {});
}

}  // namespace bench::cudnn
