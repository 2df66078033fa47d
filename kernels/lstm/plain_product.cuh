// The LSTM's products over all steps at once, in the problem's precision.
#pragma once

#include "kernels/matmul/other_precisions.hpp"

namespace bench::lstm {

/// How far the sizes within one row or column of an operand differ. Gradients fade by many powers of two over the
/// steps.
enum class Spread : std::uint8_t { narrow, wide };

/// The fastest way to multiply. `label` tells its choice from the other parts of the same launch.
template <class Element>
Launch prepare_plain(const Setup& setup, const std::string& label, const gpu::TensorCoreProduct<Element>& product,
                     Spread spread) {
  using namespace gpu;
  if constexpr (sizeof(Element) == 2) {
    return fastest_of(setup, tensor_core_products(setup, label, product));
  } else {
    const auto [m, n, k, a, b, c, admits_next] = product;
    const MatrixProduct plain{m, n, k, a.data, !a.is_k_major, b.data, b.is_k_major, c, nullptr, admits_next};
    const auto strict = [&] {
      return fastest_of(setup, joined({hopper_fp32_products(setup, label, plain), fp32_products(setup, label, plain)}));
    };
    constexpr Index kMostPieceBytes = Index{64} << 20;
    const bool has_room = spread == Spread::narrow || 2 * (m + n) * k * Index{sizeof(float)} <= kMostPieceBytes;
    if (setup.problem.precision != Precision::fp32e || !can_emulate(plain) || !has_room) return strict();
    const auto emulated = [&] {
      return spread == Spread::wide ? prepare_in_tf32_pieces(setup, label, plain)
                                    : prepare_emulated(setup, label, plain);
    };
    return fastest_way(setup, {{label + "in pieces", emulated}, {label + "strict", strict}});
  }
}

}  // namespace bench::lstm
