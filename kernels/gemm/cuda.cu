// The own GEMM. `cuda` takes the fastest of all the products in kernels/matmul. Each of the other names keeps to one
// technique, and they continue the series of ever faster kernels that starts in ladder/.
#include "kernels/gemm/cuda_batched.cuh"
#include "kernels/gemm/cuda_other_precisions.hpp"
#include "kernels/gemm/cuda_parts.cuh"
#include "kernels/gemm/problem.hpp"
#include "kernels/gemm/size_limit.hpp"
#include "kernels/matmul/fp32_product.hpp"
#include "kernels/matmul/hopper/tensor_map.hpp"
#include "kernels/matmul/skinny/candidates.hpp"
#include "kernels/matmul/tensor_core_product.hpp"
#include "kernels/sdk/backend.hpp"

namespace bench::gemm {
namespace {

using namespace gpu;
using enum Precision;

enum class Technique : std::uint8_t { any, mma, wgmma, persistent, multicast };

/// The skinny kernels need a stored as [m,k], and rows of whole vectors.
template <class Element>
std::vector<Candidate> skinny_candidates(const Setup& setup, const TensorCoreProduct<Element>& product) {
  const auto& [m, n, k, a, b, c, admits_next] = product;
  if (!a.is_k_major || !rows_are_aligned(a.data, a.depth) || !rows_are_aligned(b.data, b.stride())) return {};
  return skinny_products<Element>(
      setup, {narrow(m), narrow(n), narrow(k), a.data, b.data, c, narrow(a.depth), narrow(b.stride()), b.is_k_major});
}

Launch prepare_fp32(const Setup& setup) {
  const MatrixProduct product = fp32_product_of(setup);
  const auto [a, b, c] = stored_product<float>(setup);
  return fastest_of(setup,
                    joined({skinny_candidates<float>(setup, {product.m, product.n, product.k, a.matrix, b.matrix, c}),
                            hopper_fp32_products(setup, "", product), fp32_products(setup, "", product)}));
}

template <class Element>
std::vector<Candidate> candidates_of(const Setup& setup, const TensorCoreProduct<Element>& product,
                                     Technique technique) {
  if (technique == Technique::any)
    return joined({skinny_candidates(setup, product), tensor_core_products(setup, "", product)});
  if (technique == Technique::mma) return mma_products(setup, "", product);
  if (technique == Technique::wgmma) return wgmma_products(setup, "", product);
  return persistent_products(setup, "", product, technique == Technique::multicast);
}

template <class Element>
Launch prepare_on_tensor_cores(const Setup& setup, Technique technique) {
  const StoredProduct<Element> stored = stored_product<Element>(setup);
  constexpr const char* kNeeds = "this technique needs compute capability 9.0, and a shape that suits its tiles";
  if (technique != Technique::any && technique != Technique::mma && !is_hopper()) throw Unsupported(kNeeds);
  // Hopper's techniques have no loop for unaligned operands, so their names gather with mma.sync too.
  if (!copies_fit(stored)) return prepare_without_copies(setup, stored);
  return prepare_in_parts(setup, stored, [&](const TensorCoreProduct<Element>& product) {
    std::vector<Candidate> candidates = candidates_of(setup, product, technique);
    if (candidates.empty()) throw Unsupported(kNeeds);
    return candidates;
  });
}

template <Technique kTechnique>
Launch prepare_as_stored(const Setup& setup) {
  if (shape_of(setup.problem).batch > 1) return prepare_batched(setup);
  return with_element(setup.problem, [&]<class Element>() {
    if constexpr (std::is_same_v<Element, float>) {
      return prepare_fp32(setup);
    } else {
      return prepare_on_tensor_cores<Element>(setup, kTechnique);
    }
  });
}

template <Technique kTechnique>
Implementation describe(const char* name, const std::vector<Precision>& precisions) {
  const auto prepare = [](const Setup& setup) {
    const Precision precision = setup.problem.precision;
    return precision == fp32e || precision == tf32 || precision == fp8
               ? prepare_other_precision(setup, prepare_as_stored<kTechnique>)
               : prepare_as_stored<kTechnique>(setup);
  };
  return {.name = name,
          .operations = {"gemm"},
          .precisions = precisions,
          .supports = sizes_fit_32_bits,
          .prepare = prepare,
          .has_64_bit_indices = true,
          .extensions = kTechnique == Technique::any ? std::vector<std::string>{"batch"} : std::vector<std::string>{}};
}

const Register kBest([] { return describe<Technique::any>("cuda", {fp32, fp32e, tf32, fp16, bf16, fp8}); });
const Register kMma([] { return describe<Technique::mma>("cuda-mma", {fp16, bf16}); });
const Register kWgmma([] { return describe<Technique::wgmma>("cuda-wgmma", {fp16, bf16}); });
const Register kPersistent([] { return describe<Technique::persistent>("cuda-persistent", {fp16, bf16}); });
const Register kMulticast([] { return describe<Technique::multicast>("cuda-multicast", {fp16, bf16}); });

}  // namespace
}  // namespace bench::gemm
