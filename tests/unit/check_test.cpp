// The checker passes honest results and catches planted faults.
#include "bench/worker/check.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "bench/problems/names.hpp"
#include "bench/support/file_descriptor.hpp"
#include "bench/worker/host_data.hpp"
#include "kernels/attention/problem.hpp"
#include "kernels/rnn/problem.hpp"
#include "kernels/rnn_train/problem.hpp"
#include "tests/unit/support.hpp"

namespace bench {
namespace {

/// A problem whose results start out right, as far as their type allows.
class Planted {
 public:
  explicit Planted(const std::string& name)
      : problem_(parse_problem(name)), data_(problem_, {}), truth_(data_.expectations()) {
    recompute();
  }

  [[nodiscard]] const HostView& view(std::size_t tensor) const { return data_.views()[tensor]; }
  void set(std::size_t tensor, Index index, double value) const { view(tensor).write(index, {&value, 1}); }

  /// Writes the results that follow from the inputs as they are now.
  void recompute() const {
    for (const Expectation& result : problem_.operation->reference(problem_, data_.views()))
      view(result.tensor).write(result.first, result.values);
  }
  [[nodiscard]] double error() const {
    return check_results(truth_, data_.specs(), data_.views(), problem_.operation->tolerance(problem_.precision));
  }
  [[nodiscard]] testing::AssertionResult is_caught(const std::string& message) const {
    return refuses<WrongOutput>([this] { static_cast<void>(error()); }, message);
  }

 private:
  Problem problem_;
  HostData data_;
  Expectations truth_;
};

void round_to_tf32(const HostView& view) {
  for (float& value : std::span(static_cast<float*>(view.data), view.count)) {
    value = std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x1000U) & 0xffffe000U);
  }
}

/// Ways in which an attention kernel goes wrong.
struct AttentionFault {
  Index keys_ahead = 0;
  bool interleaves_key_heads = false;
  bool forgets_scale = false;
};

/// Writes o as a plain kernel with this fault would.
void attend(const Planted& planted, const attention::Shape& shape, AttentionFault fault) {
  using namespace attention;
  const std::vector<double> q = planted.view(kQ).to_doubles();
  const std::vector<double> k = planted.view(kK).to_doubles();
  const std::vector<double> v = planted.view(kV).to_doubles();
  const Index dim = shape.dim;
  for (Index row = 0; row < shape.heads * shape.queries; ++row) {
    const Index head = row / shape.queries;
    const Index first =
        shape.keys * (fault.interleaves_key_heads ? head % shape.kv_heads : head * shape.kv_heads / shape.heads);
    const Index seen =
        std::clamp<Index>(shape.keys - shape.queries + row % shape.queries + 1 + fault.keys_ahead, 1, shape.keys);
    std::vector<double> sums(dim);
    double total = 0;
    for (Index key = first; key < first + seen; ++key) {
      const double score = std::inner_product(&q[row * dim], &q[row * dim] + dim, &k[key * dim], 0.0);
      const double weight = std::exp(fault.forgets_scale ? score : score / std::sqrt(dim));
      total += weight;
      for (Index i = 0; i < dim; ++i) sums[i] += weight * v[key * dim + i];
    }
    for (Index i = 0; i < dim; ++i) planted.set(kO, row * dim + i, sums[i] / total);
  }
}

TEST(Check, CatchesAttentionsUsualFaults) {
  for (const char* sizes : {"queries:67/keys:67", "queries:37/keys:200"}) {
    for (const char* precision : {"fp32", "fp16", "bf16"}) {
      const std::string name =
          std::string("attention/batch:1/heads:4/kv_heads:2/dim:16/mask:causal/") + sizes + "/" + precision;
      SCOPED_TRACE(name);
      const Planted planted(name);
      const attention::Shape shape = attention::shape_of(parse_problem(name));
      attend(planted, shape, {});
      EXPECT_GE(planted.error(), 0);
      for (const AttentionFault fault :
           {AttentionFault{1}, {-1}, {.interleaves_key_heads = true}, {.forgets_scale = true}}) {
        attend(planted, shape, fault);
        EXPECT_TRUE(planted.is_caught("o has a"));
      }
    }
  }
}

TEST(Check, CatchesAnFp8ProductThatForgetsAScale) {
  const Planted gemm("gemm/m:16/n:16/k:32/trans:nt/fp8");
  EXPECT_GE(gemm.error(), 0);
  const double ratio = gemm.view(1).scale / gemm.view(0).scale;
  for (Index i = 0; i < gemm.view(2).count; ++i) gemm.set(2, i, gemm.view(2).at(i) / ratio);
  EXPECT_TRUE(gemm.is_caught("relative error"));
}

TEST(HostView, HoldsEveryValueOfE4m3) {
  std::uint8_t bits = 0;
  const HostView view{ElementType::e4m3, &bits, 1};
  const auto stored = [&](double value) {
    view.write(0, {&value, 1});
    return bits;
  };
  const std::vector<std::pair<double, int>> known{{1, 0x38},      {-448, 0xfe},   {1e9, 0x7e},    {0x1p-9, 0x01},
                                                  {0x1p-6, 0x08}, {1.0625, 0x38}, {1.1875, 0x3a}, {0x1.fp-7, 0x08}};
  for (const auto& [value, code] : known) EXPECT_EQ(stored(value), code) << value;
  for (int code = 0; code < 0xff; ++code) {
    bits = code;
    EXPECT_EQ(stored(view.at(0)), code);
  }
  bits = 0xff;
  EXPECT_TRUE(std::isnan(view.at(0)));
}

TEST(Check, CatchesOneWrongElementThatTheNormHides) {
  for (const auto& [precision, offset] : {std::pair("fp64", 2e-10), {"fp32", 0.01}, {"fp16", 0.5}, {"bf16", 1.5}}) {
    const Planted gemm(std::string("gemm/m:512/n:512/k:64/") + precision);
    EXPECT_GE(gemm.error(), 0);
    gemm.set(2, 100'000, gemm.view(2).at(100'000) + offset);
    EXPECT_TRUE(gemm.is_caught("c has a wrong element: element 100000 is")) << precision;
  }
}

TEST(Check, CatchesAnUnwrittenTailANanAndAnInfinity) {
  const Planted tail("gemm/m:300/n:301/k:8/bf16");
  std::memset(static_cast<char*>(tail.view(2).data) + 2 * (tail.view(2).count - 1), 0xff, 2);
  EXPECT_TRUE(tail.is_caught("unwritten or not finite: element 90299"));
  for (const double value : {std::nan(""), HUGE_VAL}) {
    const Planted gemm("gemm/m:300/n:301/k:8/fp32");
    gemm.set(2, 7, value);
    EXPECT_TRUE(gemm.is_caught("not finite: element 7 "));
  }
}

TEST(Check, CatchesAnyTwoSwappedGatesEvenInBf16) {
  constexpr Index kHidden = 32;
  for (Index one = 0; one < 4; ++one) {
    for (Index other = one + 1; other < 4; ++other) {
      const Planted lstm("lstm_seq/input:32/hidden:32/batch:4/steps:10/bf16");
      auto* weights = static_cast<std::uint16_t*>(lstm.view(rnn::kWeights).data);
      for (const auto& [start, size] : {std::pair<Index, Index>(0, kHidden * kHidden),
                                        {4 * kHidden * kHidden, kHidden * kHidden},
                                        {8 * kHidden * kHidden, kHidden}}) {
        std::swap_ranges(weights + start + one * size, weights + start + (one + 1) * size,
                         weights + start + other * size);
      }
      lstm.recompute();
      EXPECT_TRUE(lstm.is_caught("relative error")) << one << " and " << other;
    }
  }
}

TEST(Check, Tf32PassesAsTf32AndFailsAsFp32) {
  for (const std::string sizes :
       {"gemm/m:64/n:64/k:1024/", "conv/n:1/c:32/h:8/w:8/k:16/r:3/s:3/stride:1/pad:1/",
        "lstm_step/input:128/hidden:128/batch:4/", "lstm_seq/input:64/hidden:64/batch:4/steps:20/"}) {
    const Planted strict(sizes + "fp32");
    const Planted relaxed(sizes + "tf32");
    for (const Planted* planted : {&strict, &relaxed}) {
      round_to_tf32(planted->view(0));
      round_to_tf32(planted->view(1));
      planted->recompute();
    }
    EXPECT_TRUE(strict.is_caught("relative error")) << sizes;
    EXPECT_GT(relaxed.error(), 5e-5);
  }
}

TEST(Check, CatchesOneLayersGradientsAtTheWrongScale) {
  const Planted training("lstm_train/input:8/hidden:16/batch:4/steps:5/layers:2/fp16");
  const rnn::Layer layer = rnn::Shape{8, 16, 4, 5, 2}.layer(0);
  for (Index i = layer.recurrent_weights; i < layer.bias; ++i)
    training.set(rnn_train::kGradients, i, 1.02 * training.view(rnn_train::kGradients).at(i));
  EXPECT_TRUE(training.is_caught("gradients has a relative error"));
}

TEST(Check, AProjectionCoversEveryElement) {
  const Problem problem = parse_problem("gemm/m:9/n:37/k:64/bf16");
  HostData data(problem, {});
  const std::vector<double> c = data.expectations()[0].values;
  const Projection projection{37, 16};
  Expectation projected{
      .tensor = 2, .values = std::vector<double>(9 * projection.projected_length()), .projection = projection};
  for (Index i = 0; i < std::ssize(c); ++i)
    projected.values[i / 37 * 3 + i % 37 / 16] += Projection::sign(i % 37) * c[i];
  const auto check = [&] { check_results({projected}, data.specs(), data.views(), 1e-2); };
  data.views()[2].write(0, c);
  EXPECT_NO_THROW(check());
  for (Index i = 0; i < std::ssize(c); ++i) {
    data.views()[2].write(0, c);
    data.views()[2].write(i, std::vector{c[i] + 3});  // About one element's size.
    ASSERT_TRUE(refuses<WrongOutput>(check, "projection of row " + std::to_string(i / 37)));
  }
}

TEST(Inputs, AreSeededSignedAndTheSameForFp32AndTf32) {
  const auto values = [](const std::string& precision, std::uint64_t seed, std::size_t tensor) {
    return HostData(parse_problem("gemm/m:300/n:300/k:300/" + precision), {seed}).views()[tensor].to_doubles();
  };
  const std::vector<double> a = values("fp32", 1, 0);
  EXPECT_EQ(a, values("tf32", 1, 0));
  EXPECT_NE(a, values("fp32", 2, 0));
  EXPECT_NE(a, values("fp32", 1, 1));
  EXPECT_NEAR(std::ranges::min(a), -1, 1e-3);
  EXPECT_NEAR(std::ranges::max(a), 1, 1e-3);
}

std::vector<double> first_input(const std::string& problem, const std::string& distribution) {
  return HostData(parse_problem(problem), {1, distribution}).views()[0].to_doubles();
}

TEST(Inputs, FollowTheirDistribution) {
  const auto share_below = [](const std::string& distribution, double size) {
    const std::vector<double> values = first_input("add/n:100000/fp32", distribution);
    return static_cast<double>(std::ranges::count_if(values, [&](double x) { return std::abs(x) <= size; })) / 1e5;
  };
  EXPECT_NEAR(share_below("uniform", 0.25), 0.25, 0.01);
  EXPECT_NEAR(share_below("normal", 0.25), 0.683, 0.01);
  EXPECT_NEAR(share_below("normal", 0.5), 0.954, 0.01);
  EXPECT_EQ(share_below("zeros", 0), 1);
  EXPECT_NEAR(share_below("wide", 0x1p-30), 31.0 / 60, 0.01);
  EXPECT_EQ(share_below("wide", 0), 0);
}

TEST(Inputs, WideOperandsOfAGemmSpanManyExponentsAndKeepTheirProduct) {
  for (const std::string trans : {"nn", "nt", "tn", "tt"}) {
    const Problem problem = parse_problem("gemm/m:7/n:9/k:300/batch:2/trans:" + trans + "/fp32");
    HostData wide(problem, {1, "wide"});
    EXPECT_EQ(wide.expectations().at(0).values, HostData(problem, {}).expectations().at(0).values) << trans;
    const std::vector<double> a = wide.views()[0].to_doubles();
    const auto [least, most] = std::ranges::minmax(a, {}, [](double x) { return std::abs(x); });
    EXPECT_GT(std::abs(most / least), 0x1p55) << trans;
  }
}

TEST(Inputs, StayWithinTheRangeThatTheirOperationNeeds) {
  for (const char* distribution : {"uniform", "normal", "zeros", "wide"}) {
    const auto [low, high] = std::ranges::minmax(first_input("softmax/rows:100/width:1000/fp32", distribution));
    EXPECT_GE(low, 88) << distribution;
    EXPECT_LE(high, 96) << distribution;
  }
}

TEST(Elements, HalvesRoundToNearestEvenAndReadBackExactly) {
  std::uint16_t bits = 0;
  const auto stored = [&](ElementType type, double value) {
    HostView{type, &bits, 1}.write(0, {&value, 1});
    return bits;
  };
  EXPECT_EQ(stored(ElementType::f16, 1 + 0x1p-11), 0x3c00);
  EXPECT_EQ(stored(ElementType::f16, 1 + 0x3p-11), 0x3c02);
  EXPECT_EQ(stored(ElementType::f16, -0x1p-24), 0x8001);
  EXPECT_EQ(stored(ElementType::f16, 1e6), 0x7c00);
  EXPECT_EQ(stored(ElementType::bf16, -1 - 0x3p-8), 0xbf82);
  for (const ElementType type : {ElementType::f16, ElementType::bf16}) {
    for (unsigned pattern = 0; pattern <= 0xffff; ++pattern) {
      bits = pattern;
      const double value = HostView{type, &bits, 1}.at(0);
      ASSERT_EQ(stored(type, value), std::isnan(value) ? 0x7fffU : pattern);
    }
  }
}

TEST(ReferenceStore, KeepsWhatWasCostlyAndNothingElse) {
  const FileDescriptor file(memfd_create("test", 0));
  const ReferenceStore store(file.get(), 4096);
  store.keep("cheap", {{1, {1, 2}}}, 0);
  store.keep("first", {{1, {1, 2}}}, 1);
  store.keep("second", {{2, {3}, 0.5, 4, {9}, {7, 2}}, {3, {5, 6}}}, 1);
  store.keep("large", {{1, std::vector<double>(512)}}, 1);
  EXPECT_FALSE(store.find("cheap"));
  EXPECT_FALSE(store.find("large"));
  EXPECT_TRUE(store.find("first"));
  const Expectations found = store.find("second").value_or(Expectations(2));
  EXPECT_EQ(std::tie(found[0].tensor, found[0].typical, found[0].first, found[0].indices, found[0].projection.group),
            std::tuple(2U, 0.5, 4, std::vector<Index>{9}, 2));
  EXPECT_EQ(found[1].values, (std::vector<double>{5, 6}));
}

}  // namespace
}  // namespace bench
