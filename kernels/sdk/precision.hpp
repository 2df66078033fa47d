#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace bench {

using Index = std::int64_t;

/// How a tensor is stored.
enum class ElementType : std::uint8_t { f64, f32, f16, bf16, e4m3 };

struct ElementTypeFacts {
  ElementType type;
  std::string_view name;
  Index bytes;
};

constexpr std::array kElementTypes{
    ElementTypeFacts{ElementType::f64, "f64", 8}, ElementTypeFacts{ElementType::f32, "f32", 4},
    ElementTypeFacts{ElementType::f16, "f16", 2}, ElementTypeFacts{ElementType::bf16, "bf16", 2},
    ElementTypeFacts{ElementType::e4m3, "e4m3", 1}};

inline const ElementTypeFacts& facts_of(ElementType type) {
  return *std::ranges::find(kElementTypes, type, &ElementTypeFacts::type);
}

inline Index element_bytes(ElementType type) { return facts_of(type).bytes; }

/// How a problem is computed. fp32 is strict; those below it accumulate in fp32. fp32e is emulated fp32: any method
/// that errs at most twice as much as the strict one.
enum class Precision : std::uint8_t { fp64, fp32, tf32, fp16, bf16, fp8, fp32e };

struct PrecisionFacts {
  Precision precision;
  std::string_view name;
  ElementType storage;
  bool below_fp32;
  double tolerance;  ///< The most that the error's norm may be of the reference's, unless an operation asks for less.
  Precision around;  ///< What a model in this precision computes in between its matrix products.
};

/// In the order of the tables.
constexpr std::array kPrecisions{
    PrecisionFacts{Precision::fp64, "fp64", ElementType::f64, false, 1e-12, Precision::fp64},
    PrecisionFacts{Precision::fp32, "fp32", ElementType::f32, false, 5e-5, Precision::fp32},
    PrecisionFacts{Precision::fp32e, "fp32e", ElementType::f32, true, 5e-5, Precision::fp32},
    PrecisionFacts{Precision::tf32, "tf32", ElementType::f32, true, 2e-3, Precision::fp32},
    PrecisionFacts{Precision::fp16, "fp16", ElementType::f16, true, 4e-3, Precision::fp16},
    PrecisionFacts{Precision::bf16, "bf16", ElementType::bf16, true, 3e-2, Precision::bf16},
    PrecisionFacts{Precision::fp8, "fp8", ElementType::e4m3, true, 1e-2, Precision::bf16}};

constexpr auto kPrecisionNames = [] {
  std::array<std::string_view, kPrecisions.size()> names;
  std::ranges::transform(kPrecisions, names.begin(), &PrecisionFacts::name);
  return names;
}();

inline const PrecisionFacts& facts_of(Precision precision) {
  return *std::ranges::find(kPrecisions, precision, &PrecisionFacts::precision);
}

inline std::optional<Precision> parse_precision(std::string_view name) {
  const auto* found = std::ranges::find(kPrecisions, name, &PrecisionFacts::name);
  return found == kPrecisions.end() ? std::nullopt : std::optional(found->precision);
}

inline std::string to_string(Precision precision) { return std::string(facts_of(precision).name); }
inline bool below_fp32(Precision precision) { return facts_of(precision).below_fp32; }
inline ElementType storage_type(Precision precision) { return facts_of(precision).storage; }
inline double default_tolerance(Precision precision) { return facts_of(precision).tolerance; }

template <class Integer>
constexpr Integer ceil_div(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer round_up(Integer value, Integer multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace bench
