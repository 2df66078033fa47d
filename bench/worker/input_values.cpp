#include "bench/worker/input_values.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "kernels/sdk/expectation.hpp"

namespace bench {
namespace {

/// Uniform in [0, 1).
double fraction(std::uint64_t bits) { return 0x1p-53 * static_cast<double>(static_cast<Index>(bits >> 11U)); }

/// In [-1, 1], which are four standard deviations each way.
double normal(std::uint64_t bits) {
  const double radius = std::sqrt(-2 * std::log1p(-fraction(bits)));
  return std::clamp(radius * std::cos(2 * std::numbers::pi * fraction(scramble(bits))) / 4, -1.0, 1.0);
}

/// How many powers of two `wide` spans: all that lie between a type's ordinary values and its smallest, but few enough
/// that fp32 holds the product of any two.
std::uint64_t wide_exponents(ElementType type) {
  return type == ElementType::e4m3 || type == ElementType::f16 ? 12 : 60;
}

/// `value` gives an element from its random bits.
void fill_with(const HostView& view, std::uint64_t stream, auto value) {
  constexpr Index kBlock = 4096;
#pragma omp parallel for schedule(static) if (view.count > 8 * kBlock)
  for (Index first = 0; first < view.count; first += kBlock) {
    std::array<double, kBlock> block;
    const std::span values = std::span(block).first(std::min(kBlock, view.count - first));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = value(scramble(stream + first + i));
    view.write(first, values);
  }
}

}  // namespace

void InputValues::fill(std::size_t tensor, const TensorSpec& spec, const HostView& view) const {
  const std::uint64_t stream = scramble(scramble(seed) + tensor + 1);
  const double reach = (spec.high - spec.low) / 2;
  const double middle = spec.low + reach;
  // Zero, unless the operation needs the tensor to stay away from it, as a variance must.
  const double least = std::clamp(0.0, spec.low, spec.high);
  const auto uniform = [&](std::uint64_t bits) { return spec.low + 2 * reach * fraction(bits); };
  if (distribution == "normal") {
    fill_with(view, stream, [&](std::uint64_t bits) { return middle + reach * normal(bits); });
  } else if (distribution == "zeros") {
    fill_with(view, stream, [&](std::uint64_t /*bits*/) { return least; });
  } else if (distribution == "wide") {
    fill_with(view, stream, [&](std::uint64_t bits) {
      return least + std::ldexp(uniform(bits) - least, -static_cast<int>(scramble(bits) % wide_exponents(spec.type)));
    });
  } else {
    fill_with(view, stream, uniform);
  }
}

}  // namespace bench
