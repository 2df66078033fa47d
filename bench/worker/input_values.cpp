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

/// One of as many exponents as `wide` spans: few enough that the type holds them, and fp32 the product of any two.
int wide_exponent(ElementType type, std::uint64_t bits) {
  if (type == ElementType::e4m3) return static_cast<int>(scramble(bits) % 6);
  return static_cast<int>(scramble(bits) % (type == ElementType::f16 ? 12 : 60));
}

/// Where a GEMM's a is large along the depth, b is as much smaller. So every term of a sum matters, and a method that
/// keeps only what is near a row's largest element fails.
void spread_along_depth(const Problem& problem, std::size_t operand, const TensorSpec& spec, const HostView& view) {
  const bool is_along_rows = (problem.choice("trans").at(operand) == 't') == (operand == 1);
  const Index columns = spec.shape.back();
  const Index depth = problem.size("k");
  const auto exponent = [&](Index k) {
    return (wide_exponent(spec.type, k) + 1) / 2 * (k % 2 == static_cast<Index>(operand) ? 1 : -1);
  };
#pragma omp parallel for schedule(static) if (view.count > columns)
  for (Index row = 0; row < view.count / columns; ++row) {
    std::vector<double> values(columns);
    view.read(row * columns, values);
    for (Index i = 0; i < columns; ++i) values[i] = std::ldexp(values[i], exponent(is_along_rows ? i : row % depth));
    view.write(row * columns, values);
  }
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

void InputValues::fill(const Problem& problem, std::size_t tensor, const TensorSpec& spec, const HostView& view) const {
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
  } else if (distribution == "wide" && problem.operation->name == "gemm" && !spec.scale) {
    fill_with(view, stream, uniform);
    spread_along_depth(problem, tensor, spec, view);
  } else if (distribution == "wide") {
    fill_with(view, stream, [&](std::uint64_t bits) {
      return least + std::ldexp(uniform(bits) - least, -wide_exponent(spec.type, bits));
    });
  } else {
    fill_with(view, stream, uniform);
  }
}

}  // namespace bench
