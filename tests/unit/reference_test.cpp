// The references, pinned by examples worked out apart from the code.
#include "kernels/rnn_train/reference.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "bench/problems/names.hpp"
#include "bench/support/mapped.hpp"
#include "bench/worker/host_data.hpp"
#include "tests/unit/support.hpp"

namespace bench {
namespace {

using Values = std::vector<double>;

/// The expectations' values for these leading tensors, given in float64.
std::vector<Values> expected_of(const std::string& name, std::vector<Values> given) {
  const Problem problem = parse_problem(name);
  const std::vector<TensorSpec> specs = problem.operation->tensors(problem);
  given.resize(specs.size());
  std::vector<HostView> views;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    EXPECT_EQ(std::ssize(given[i]), specs[i].is_result() ? 0 : specs[i].count()) << specs[i].name;
    views.push_back({ElementType::f64, given[i].data(), specs[i].count()});
  }
  std::vector<Values> results;
  for (const Expectation& expectation : problem.operation->reference(problem, views)) {
    results.push_back(expectation.compute ? Values(specs[expectation.tensor].count()) : expectation.values);
    if (expectation.compute) expectation.compute(0, results.back());
  }
  return results;
}

void expect_close(const Values& actual, const Values& expected, double within = 1e-12) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) EXPECT_NEAR(actual[i], expected[i], within) << "element " << i;
}

TEST(Reference, Elementwise) {
  const double ln3 = std::log(3);
  expect_close(expected_of("add/n:2/fp32", {{1, 2}, {10, -20}})[0], {11, -18});
  expect_close(expected_of("activation/n:2/fp32", {{-1, 2}})[0], {0, 2});
  expect_close(expected_of("activation/n:2/function:sigmoid/fp32", {{0, ln3}})[0], {0.5, 0.75});
  expect_close(expected_of("activation/n:1/function:tanh/fp32", {{ln3}})[0], {0.8});
  expect_close(expected_of("activation/n:2/function:silu/fp32", {{0, ln3}})[0], {0, 0.75 * ln3});
  expect_close(expected_of("activation/n:2/function:gelu/fp32", {{1, -1}})[0], {0.841344746, -0.158655254}, 1e-9);
  expect_close(expected_of("copy/n:2/direction:h2d/fp32", {{4, 5}})[0], {4, 5});
}

TEST(Reference, GemmInEachTransposition) {
  const Values a{1, 2, 3, 4, 5, 6};
  const Values a_transposed{1, 4, 2, 5, 3, 6};
  const Values b{7, 8, 9, 10, 11, 12};
  const Values b_transposed{7, 9, 11, 8, 10, 12};
  for (const std::string trans : {"nn", "nt", "tn", "tt"}) {
    expect_close(expected_of("gemm/m:2/n:2/k:3/trans:" + trans + "/fp32",
                             {trans[0] == 't' ? a_transposed : a, trans[1] == 't' ? b_transposed : b})[0],
                 {58, 64, 139, 154});
  }
}

TEST(Reference, GemmInBatches) {
  expect_close(expected_of("gemm/m:1/n:2/k:2/batch:2/fp32", {{1, 2, 3, 4}, {1, 0, 0, 1, 0, 10, 10, 0}})[0],
               {1, 2, 40, 30});
}

TEST(Reference, RowOperations) {
  const double ln3 = std::log(3);
  expect_close(expected_of("softmax/rows:2/width:2/fp32", {{0, ln3, 5, 5}})[0], {0.25, 0.75, 0.5, 0.5});
  expect_close(expected_of("layernorm/rows:2/width:2/fp32", {{1, 3, 30, 10}, {}, {2, 1}, {0, 5}})[0], {-2, 6, 2, 4},
               2e-5);
  expect_close(expected_of("layernorm/rows:1/width:2/mode:rms/fp32", {{1, 7}, {}, {10, 1}})[0], {2, 1.4}, 1e-5);
}

TEST(Reference, AttentionScalesMasksAndSharesKeyHeads) {
  // With dim 4 the scores are 0 and ln 3, so the two keys weigh 1/4 and 3/4.
  const Values q{2 * std::log(3), 0, 0, 0, 2 * std::log(3), 0, 0, 0};
  const Values k{0, 0, 0, 0, 1, 0, 0, 0};
  const Values v{4, 0, 0, 0, 0, 4, 0, 0};
  const std::string sizes = "attention/batch:1/heads:1/kv_heads:1/keys:2/dim:4/";
  expect_close(expected_of(sizes + "queries:2/fp32", {q, k, v})[0], {1, 3, 0, 0, 1, 3, 0, 0});
  expect_close(expected_of(sizes + "queries:2/mask:causal/fp32", {q, k, v})[0], {4, 0, 0, 0, 1, 3, 0, 0});
  expect_close(expected_of(sizes + "queries:1/mask:causal/fp32", {{q.begin(), q.begin() + 4}, k, v})[0], {1, 3, 0, 0});
  expect_close(expected_of("attention/batch:1/heads:4/kv_heads:2/queries:1/keys:1/dim:1/fp32",
                           {{1, 1, 1, 1}, {1, 1}, {5, 7}})[0],
               {5, 5, 7, 7});
}

/// The leading tensors of a problem as the worker fills them.
std::vector<Values> filled(const std::string& name, std::size_t count) {
  const HostData data(parse_problem(name), {});
  return mapped(std::span(data.views()).first(count), &HostView::to_doubles);
}

/// The derivative of `result · d_result` by each element of one of the forward pass's tensors.
Values finite_differences(const std::string& forward, std::vector<Values> given, std::size_t tensor,
                          const Values& d_result) {
  constexpr double kNudge = 1e-5;
  Values slopes;
  for (double& value : given[tensor]) {
    const auto at = [&, middle = value](double nudge) {
      value = middle + nudge;
      const Values result = expected_of(forward, given)[0];
      value = middle;
      return std::inner_product(result.begin(), result.end(), d_result.begin(), 0.0);
    };
    slopes.push_back((at(kNudge) - at(-kNudge)) / (2 * kNudge));
  }
  return slopes;
}

TEST(Reference, AttentionGradientsMatchFiniteDifferences) {
  for (const std::string mask : {"none", "causal"}) {
    const std::string sizes = "attention/batch:2/heads:4/kv_heads:2/queries:3/keys:4/dim:2/mask:" + mask;
    const std::vector<Values> given = filled(sizes + "/pass:backward/fp32", 4);
    const std::vector<Values> gradients = expected_of(sizes + "/pass:backward/fp32", given);
    for (std::size_t i = 0; i < 3; ++i)
      expect_close(gradients[i], finite_differences(sizes + "/fp32", {given.begin(), given.begin() + 3}, i, given[3]),
                   1e-8);
  }
}

TEST(Reference, ConvolutionGradientsMatchFiniteDifferences) {
  for (const std::string layout : {"nhwc", "nchw"}) {
    const std::string sizes =
        "conv/n:2/c:4/h:5/w:6/k:6/r:2/s:3/stride:2x1/pad:1x2/dilation:1x2/groups:2/layout:" + layout;
    const std::vector<Values> given = filled(sizes + "/fp32", 2);
    const Values d_y = expected_of(sizes + "/fp32", given)[0];
    expect_close(expected_of(sizes + "/pass:data/fp32", {{}, given[1], d_y})[0],
                 finite_differences(sizes + "/fp32", given, 0, d_y), 1e-7);
    expect_close(expected_of(sizes + "/pass:filter/fp32", {given[0], {}, d_y})[0],
                 finite_differences(sizes + "/fp32", given, 1, d_y), 1e-7);
  }
}

TEST(Reference, ConvolutionIsACrossCorrelation) {
  const Values image{1, 2, 3, 4, 5, 6, 7, 8, 9};
  const Values filter{1, 10, 100, 1000};
  const std::string sizes = "conv/n:1/c:1/h:3/w:3/k:1/r:2/s:2/";
  expect_close(expected_of(sizes + "stride:1/pad:0/fp32", {image, filter})[0], {5421, 6532, 8754, 9865});
  expect_close(expected_of(sizes + "stride:2x1/pad:1x0/fp32", {image, filter})[0], {2100, 3200, 8754, 9865});
  expect_close(expected_of(sizes + "stride:1/pad:0/dilation:2/fp32", {image, filter})[0], {9731});
}

TEST(Reference, ConvolutionLayoutsAndGroups) {
  const std::string sizes = "conv/n:1/c:2/h:1/w:2/k:2/r:1/s:1/stride:1/pad:0/";
  expect_close(expected_of(sizes + "fp32", {{1, 2, 3, 4}, {1, 10, 100, 1000}})[0], {21, 2100, 43, 4300});
  expect_close(expected_of(sizes + "layout:nchw/fp32", {{1, 2, 3, 4}, {1, 10, 100, 1000}})[0], {31, 42, 3100, 4200});
  expect_close(expected_of(sizes + "groups:2/fp32", {{1, 2, 3, 4}, {10, 100}})[0], {10, 200, 30, 400});
}

TEST(Reference, PoolingAndItsPadding) {
  const std::string sizes = "pool/n:1/c:1/h:2/w:3/window:2/stride:2/pad:0x1/";
  expect_close(expected_of(sizes + "fp32", {{-1, 2, 3, -4, 5, 6}})[0], {-1, 6});
  expect_close(expected_of(sizes + "mode:average/fp32", {{-1, 2, 3, -4, 5, 6}})[0], {-1.25, 4});
}

TEST(Reference, BatchNormalisation) {
  const Values x{1, 10, 3, 20};
  expect_close(expected_of("batchnorm/n:2/c:2/h:1/w:1/fp32", {x, {2, 1}, {0, 5}, {}, {1, 0}, {4, 100}})[0],
               {0, 6, 2, 7}, 1e-5);
  const auto trained = expected_of("batchnorm/n:2/c:2/h:1/w:1/mode:training/fp32", {x, {2, 1}, {0, 5}});
  expect_close(trained[0], {-2, 4, 2, 6}, 2e-5);
  expect_close(trained[1], {2, 15});
  expect_close(trained[2], {1, 0.2}, 1e-5);
}

// With x = 1 and h = 2 the gates' sums are ln 3, 0, ln 2 and -ln 3: so i = 3/4, f = 1/2, g = 3/5 and o = 1/4.
Values worked_weights() {
  const double ln3 = std::log(3);
  return {ln3, 2, 0, 0, /* recurrent */ 0, -1, 0, -ln3 / 2, /* bias */ 0, 0, std::numbers::ln2, 0};
}

TEST(Reference, LstmStep) {
  const auto results = expected_of("lstm_step/input:1/hidden:1/batch:1/fp32", {{1}, worked_weights(), {2}, {0.4}});
  expect_close(results[1], {0.65});
  expect_close(results[0], {std::tanh(0.65) / 4});
}

TEST(Reference, LstmSequenceChainsStepsAndLayers) {
  const auto step = [](double x, double h, double c) {
    const auto results = expected_of("lstm_step/input:1/hidden:1/batch:1/fp32", {{x}, worked_weights(), {h}, {c}});
    return std::pair(results[0][0], results[1][0]);
  };
  const auto low_first = step(1, 2, 0.4);
  const auto low_second = step(-1, low_first.first, low_first.second);
  const auto high_first = step(low_first.first, 0.1, 0.2);
  const auto high_second = step(low_second.first, high_first.first, high_first.second);
  Values weights = worked_weights();
  std::ranges::copy(worked_weights(), std::back_inserter(weights));
  const auto results =
      expected_of("lstm_seq/input:1/hidden:1/batch:1/steps:2/layers:2/fp32", {{1, -1}, weights, {2, 0.1}, {0.4, 0.2}});
  expect_close(results[0], {high_first.first, high_second.first});
  expect_close(results[1], {low_second.second, high_second.second});
  expect_close(results[2], {low_second.first, high_second.first});
}

TEST(Reference, GruResetsTheRecurrentProductWithItsBias) {
  // With x = 1 and h = 2: z = 3/4, r = 1/4, and n = tanh(0.1 + 0.2 + r * (2 * 0.5 + 1)).
  const double ln3 = std::log(3);
  const Values weights{ln3, 0, 0.1, /* recurrent */ 0, -ln3 / 2, 0.5, /* bias */ 0, 0, 0.2, 1};
  for (const Values& result : expected_of("gru_seq/input:1/hidden:1/batch:1/steps:1/fp32", {{1}, weights, {2}}))
    expect_close(result, {std::tanh(0.8) / 4 + 1.5});
}

TEST(Reference, TheSecondDirectionReadsTheSequenceBackward) {
  const std::string sizes = "lstm_seq/input:1/hidden:1/batch:1/steps:2/";
  const auto first = expected_of(sizes + "fp32", {{1, -1}, worked_weights(), {2}, {0.4}});
  Values other = worked_weights();
  std::ranges::reverse(other);
  const auto second = expected_of(sizes + "fp32", {{-1, 1}, other, {0.1}, {0.2}});
  Values weights = worked_weights();
  weights.insert(weights.end(), other.begin(), other.end());
  const auto both = expected_of(sizes + "directions:2/fp32", {{1, -1}, weights, {2, 0.1}, {0.4, 0.2}});
  expect_close(both[0], {first[0][0], second[0][1], first[0][1], second[0][0]});
  for (const std::size_t state : {1, 2}) expect_close(both[state], {first[state][0], second[state][0]});
}

void expect_true_gradients(const std::string& name) {
  SCOPED_TRACE(name);
  using namespace rnn_train;
  const Problem problem = parse_problem(name);
  const HostData data(problem, {});
  Values parameters = data.views()[kParameters].to_doubles();
  const auto evaluate = [&] {
    return backpropagate(shape_of(problem), parameters, data.views()[kX].to_doubles(),
                         data.views()[kTargets].to_doubles());
  };
  const Values gradients = evaluate().gradients;
  ASSERT_EQ(std::ssize(parameters), parameter_count(shape_of(problem)));
  ASSERT_EQ(gradients.size(), parameters.size());
  constexpr double kNudge = 1e-5;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    parameters[i] += kNudge;
    const double above = evaluate().loss;
    parameters[i] -= 2 * kNudge;
    const double below = evaluate().loss;
    parameters[i] += kNudge;
    EXPECT_NE(gradients[i], 0);
    EXPECT_NEAR(gradients[i], (above - below) / (2 * kNudge), 1e-9) << "parameter " << i;
  }
}

TEST(Reference, GradientsMatchFiniteDifferences) {
  for (const std::string operation : {"lstm_train", "gru_train"}) {
    for (const char* directions : {"1", "2"})
      expect_true_gradients(operation + "/input:3/hidden:4/batch:2/steps:5/layers:2/directions:" + directions +
                            "/fp32");
  }
}

TEST(Reference, LossAndAdam) {
  // All weights are zero, so the prediction is the head's bias, 0.5. The error is 1.5, and the bias's gradient 3.
  Values parameters(14);
  parameters.back() = 0.5;
  const auto results = expected_of("lstm_train/input:1/hidden:1/batch:1/steps:1/fp32",
                                   {{1}, {-1}, {2}, parameters, Values(14, 1), Values(14, 1)});
  expect_close(results.front(), {2.25});
  EXPECT_NEAR(results.end()[-2].back(), 1.2, 1e-12);
  EXPECT_NEAR(results.end()[-1].back(), 1.008, 1e-12);
  EXPECT_NEAR(results.end()[-3].back(), 0.5 - 1e-3 * (1.2 / 0.19) / std::sqrt(1.008 / 0.001999), 1e-12);
}

TEST(Reference, CountsOfWork) {
  const auto work = [](const std::string& name) {
    const Problem problem = parse_problem(name);
    const Work counted = problem.operation->work(problem);
    return Values{counted.flops, counted.bytes};
  };
  expect_close(work("gemm/m:2/n:3/k:5/fp16"), {60, 62});
  expect_close(work("conv/n:1/c:2/h:4/w:4/k:3/r:1/s:1/stride:2/pad:0/fp32"), {48, 4 * (8 + 6 + 12)});
  expect_close(work("lstm_step/input:2/hidden:3/batch:1/fp32"), {120, 4 * (2 + 72 + 12)});
  expect_close(work("gemm/m:2/n:3/k:5/batch:7/fp8"), {420, 7 * (10 + 15 + 12)});
  expect_close(work("gru_seq/input:2/hidden:3/batch:1/steps:1/directions:2/fp32"), {180, 4 * (2 + 114 + 18)});
  // The mask leaves 2 + 3 scores a head.
  const std::string attention = "attention/batch:1/heads:2/kv_heads:1/queries:2/keys:3/dim:4/mask:causal/";
  expect_close(work(attention + "fp16"), {2 * 5 * 16, 2 * (32 + 24)});
  expect_close(work(attention + "pass:backward/fp16"), {2 * 5 * 40, 2 * (64 + 48)});
  EXPECT_EQ(rnn_train::parameter_count({104, 768, 32, 50, 2}), 7'404'289);
}

}  // namespace
}  // namespace bench
