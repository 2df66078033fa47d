// Operations through cuDNN's graph API. They are built with cudnn-frontend, whose headers are so slow to compile that
// only graph.cpp includes them: a further operation is one more function here.
//
// Each function gives the engines that cuDNN's heuristics offer, best guess first, bound to their tensors.
#pragma once

#include <vector>

#include "kernels/backends/cudnn/handle.hpp"
#include "kernels/sdk/tuning.hpp"

namespace bench::cudnn {

/// A tensor, with its axes in cuDNN's order, which for an image is n, c, h, w. Strides count elements.
struct Layout {
  void* data = nullptr;
  std::vector<Index> sizes;
  std::vector<Index> strides;
};

/// A cross-correlation. Its groups follow from the channels of x and of the filter.
struct Convolution {
  Layout x, filter, y;
  Extent stride, pad, dilation;
};

// Engines that multiply in less than the problem's precision are left out. A gradient takes its tensor's place.
std::vector<Candidate> convolution_candidates(const Setup& setup, const Convolution& convolution);
std::vector<Candidate> data_gradient_candidates(const Setup& setup, const Convolution& convolution);
std::vector<Candidate> filter_gradient_candidates(const Setup& setup, const Convolution& convolution);

/// The problem's tensors are one or two inputs and then the output, each of `count` elements.
std::vector<Candidate> pointwise_candidates(const Setup& setup, cudnnPointwiseMode_t mode, Index count);

/// A mean counts the padding as zeros.
struct Pooling {
  Layout x, y;
  Extent window, stride, pad;
  bool is_mean;
};

std::vector<Candidate> pooling_candidates(const Setup& setup, const Pooling& pooling);

/// Of each row of x[rows,width].
struct Normalisation {
  Index rows, width;
  float epsilon;
  void *x, *weight;
  void* bias;  ///< Null for RMS norm.
  void* y;
};

std::vector<Candidate> normalisation_candidates(const Setup& setup, const Normalisation& normalisation);

/// The axes are batch, head, position and dim. Under a causal mask the last query sees all keys.
struct Attention {
  Layout q, k, v;
  bool is_causal;
  void* o;                     ///< Laid out like q.
  void* statistics = nullptr;  ///< One float a query, which a forward pass leaves for a backward one.
  /// Optional, for a backward pass: one 32-bit length for each batch entry.
  void* query_counts = nullptr;
  void* key_counts = nullptr;
};

struct AttentionGradients {
  void *d_o, *d_q, *d_k, *d_v;
};

std::vector<Candidate> attention_candidates(const Setup& setup, const Attention& attention);
std::vector<Candidate> attention_backward_candidates(const Setup& setup, const Attention& attention,
                                                     const AttentionGradients& gradients);

}  // namespace bench::cudnn
