// The fp16 or bf16 product of plain matrices on tensor cores.
#pragma once

#include <string>
#include <vector>

#include "kernels/backends/cuda/candidates.hpp"

namespace bench::gpu {

/// An operand, whose lines are the rows of a or the columns of b. It is stored as data[lines,depth] if it is K-major,
/// and else as data[depth,lines]. Most kernels need stored rows of whole 16-byte vectors.
template <class Element>
struct MatrixOperand {
  const Element* data;
  Index lines, depth;
  bool is_k_major;

  /// The length of a stored row.
  [[nodiscard]] Index stride() const { return is_k_major ? depth : lines; }
};

/// Row-major c[m,n] = a · b. The operands may be larger than the product, if the excess is zeros.
template <class Element, class Output = Element>
struct TensorCoreProduct {
  Index m, n, k;
  MatrixOperand<Element> a, b;
  Output* c;
  bool admits_next = false;  ///< As in MatrixProduct.
};

// Each of these lists the candidates of one technique. `label` prefixes their names, to tell them from the other parts
// of the same launch.

/// These alone also take unaligned operands.
template <class Element>
std::vector<Candidate> mma_products(const Setup& setup, const std::string& label,
                                    const TensorCoreProduct<Element>& product);

/// Empty on cards other than Hopper.
template <class Element>
std::vector<Candidate> wgmma_products(const Setup& setup, const std::string& label,
                                      const TensorCoreProduct<Element>& product);

/// Empty on cards other than Hopper, and if the rows of c are not whole 16-byte vectors.
template <class Element>
std::vector<Candidate> persistent_products(const Setup& setup, const std::string& label,
                                           const TensorCoreProduct<Element>& product, bool in_clusters);

/// The candidates of all techniques, with those most likely to win first.
template <class Element>
std::vector<Candidate> tensor_core_products(const Setup& setup, const std::string& label,
                                            const TensorCoreProduct<Element>& product) {
  return joined({persistent_products(setup, label, product, true), persistent_products(setup, label, product, false),
                 wgmma_products(setup, label, product), mma_products(setup, label, product)});
}

/// Calls `function.operator()<kLeftIsKMajor, kRightIsKMajor>()`.
template <class Element>
std::vector<Candidate> with_layouts(const TensorCoreProduct<Element>& product, const auto& function) {
  if (product.a.is_k_major) {
    return product.b.is_k_major ? function.template operator()<true, true>()
                                : function.template operator()<true, false>();
  }
  return product.b.is_k_major ? function.template operator()<false, true>()
                              : function.template operator()<false, false>();
}

}  // namespace bench::gpu
