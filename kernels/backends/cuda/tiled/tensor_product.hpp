// The plain fp16 or bf16 product, compiled once for all who need it. The output is of the operands' type, or fp32
// where both operands run along the depth.
#pragma once

#include <string>
#include <vector>

#include "kernels/backends/cuda/candidates.hpp"

namespace bench::gpu {

/// data[lines,depth], or data[depth,lines]. Its rows are whole 16-byte vectors.
template <class Element>
struct Factor {
  const Element* data;
  Index lines, depth;
  bool along_depth;
};

/// Row-major c[m,n], from the lines of a and b. They may be larger than the product, if the excess is zeros.
template <class Element, class Output = Element>
struct TensorProduct {
  Index m, n, k;
  Factor<Element> a, b;
  Output* c;
};

// In each of these, `label` sets the candidates apart from those of a launch's other parts.

template <class Element, class Output>
std::vector<Candidate> mma_products(const Setup& setup, const std::string& label,
                                    const TensorProduct<Element, Output>& product);

/// None without Hopper.
template <class Element, class Output>
std::vector<Candidate> wgmma_products(const Setup& setup, const std::string& label,
                                      const TensorProduct<Element, Output>& product);

/// None without Hopper, or if the rows of c are not whole vectors.
template <class Element, class Output>
std::vector<Candidate> persistent_products(const Setup& setup, const std::string& label,
                                           const TensorProduct<Element, Output>& product, bool in_clusters);

/// All of them, the likeliest first.
template <class Element, class Output>
std::vector<Candidate> tensor_products(const Setup& setup, const std::string& label,
                                       const TensorProduct<Element, Output>& product) {
  return joined({persistent_products(setup, label, product, true), persistent_products(setup, label, product, false),
                 wgmma_products(setup, label, product), mma_products(setup, label, product)});
}

/// Calls `function.operator()<kLeftAlongDepth, kRightAlongDepth>()`.
template <class Element, class Output>
std::vector<Candidate> with_directions(const TensorProduct<Element, Output>& product, const auto& function) {
  if (product.a.along_depth && product.b.along_depth) return function.template operator()<true, true>();
  if constexpr (std::is_same_v<Element, Output>) {
    if (product.a.along_depth) return function.template operator()<true, false>();
    return product.b.along_depth ? function.template operator()<false, true>()
                                 : function.template operator()<false, false>();
  } else {
    throw std::logic_error("a product with fp32 output got an operand that runs across the depth");
  }
}

}  // namespace bench::gpu
