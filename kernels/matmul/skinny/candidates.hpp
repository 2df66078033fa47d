// Skinny products: those in which a has few rows, as when a language model decodes a token for each of a few sequences.
// Such a product reads b once and does little arithmetic with it. So these kernels spread b over all multiprocessors,
// and keep many loads of it in flight.
#pragma once

#include <vector>

#include "kernels/backends/cuda/candidates.hpp"

namespace bench::gpu {

/// Row-major c[m,n] = a[m,k] · b. The stored rows of a and b are whole 16-byte vectors, and hold zeros where they are
/// longer than the product needs.
template <class Element, class Output = Element>
struct SkinnyProduct {
  int m, n, k;
  const Element* a;
  const Element* b;
  Output* c;
  int a_stride, b_stride;
  bool b_is_k_major;  ///< Whether b is stored as [n,k], and not as [k,n].
  float scale = 1;    ///< Of the result, in fp8 alone.
};

// Each of these lists the candidates of one technique, and is empty outside the limits that its file states.

template <class Element>
std::vector<Candidate> gemv_k_major_products(const Setup& setup, const SkinnyProduct<Element>& product);

template <class Element>
std::vector<Candidate> gemv_mn_major_products(const Setup& setup, const SkinnyProduct<Element>& product);

template <class Element>
std::vector<Candidate> direct_mma_products(const Setup& setup, const SkinnyProduct<Element>& product);

template <class Element, class Output>
std::vector<Candidate> swapped_wgmma_products(const Setup& setup, const SkinnyProduct<Element, Output>& product);

/// The candidates of all techniques. Empty where a has too many rows for any.
template <class Element>
std::vector<Candidate> skinny_products(const Setup& setup, const SkinnyProduct<Element>& product) {
  if constexpr (std::is_same_v<Element, float>) {
    return joined({gemv_k_major_products(setup, product), gemv_mn_major_products(setup, product)});
  } else {
    return joined({swapped_wgmma_products(setup, product), gemv_k_major_products(setup, product),
                   gemv_mn_major_products(setup, product), direct_mma_products(setup, product)});
  }
}

}  // namespace bench::gpu
