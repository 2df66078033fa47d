#include "kernels/rnn_train/problem.hpp"

#include <cmath>
#include <numeric>

#include "kernels/rnn/reference.hpp"
#include "kernels/rnn_train/reference.hpp"
#include "kernels/sdk/operation.hpp"

namespace bench::rnn_train {
namespace {

using enum Precision;

std::vector<TensorSpec> tensors(const Problem& problem) {
  constexpr ElementType kFloat = ElementType::f32;
  const Shape shape = shape_of(problem);
  const double limit = rnn::weights_spec(shape, kFloat).high;
  const Index count = parameter_count(shape);
  // Targets around zero would make the sums over the batch cancel, and leave gradients that are mostly rounding.
  // The state is that of a run under way: at the first step Adam's update is ±rate whatever the gradient's size.
  return {{"x", Role::input, problem.type(), {shape.steps, shape.batch, shape.input}},
          {"targets", Role::input, kFloat, {shape.batch}, 0.5, 1.5},
          {"step number", Role::input, kFloat, {1}, 10, 100},
          {"parameters", Role::weight, kFloat, {count}, -limit, limit},
          {"first moments", Role::weight, kFloat, {count}, -1e-3, 1e-3},
          {"second moments", Role::weight, kFloat, {count}, 1e-8, 1e-7},
          {"loss", Role::output, kFloat, {1}},
          {"gradients", Role::state, kFloat, {count}},
          {"next parameters", Role::state, kFloat, {count}},
          {"next first moments", Role::state, kFloat, {count}},
          {"next second moments", Role::state, kFloat, {count}}};
}

Work work(const Problem& problem) {
  const Shape shape = shape_of(problem);
  const Index gates = checked_product({shape.passes(), shape.steps, shape.batch, shape.gates()});
  // Backward costs twice the forward pass, less the gradient by x, which nobody needs. Nor does a zero first state
  // have to be multiplied.
  const double by_x =
      2 * static_cast<double>(shape.directions * shape.rows() * shape.gates()) * static_cast<double>(shape.input);
  const double zero_state =
      6 * static_cast<double>(shape.passes() * shape.batch * shape.gates()) * static_cast<double>(shape.hidden);
  return {.flops = 3 * rnn::forward_flops(shape) - by_x - zero_state,
          .bytes = tensor_bytes(problem),
          .scratch_elements = 2 * gates};
}

/// Each matrix and bias is judged on its own, or the largest would hide the others.
void expect_gradients(const Shape& shape, const std::vector<double>& gradients, Expectations& expected) {
  const auto judge = [&](std::initializer_list<Index> edges) {
    const auto begin = gradients.begin() + *edges.begin();
    const auto end = gradients.begin() + *std::prev(edges.end());
    const double typical = std::sqrt(std::inner_product(begin, end, begin, 0.0) / static_cast<double>(end - begin));
    for (const Index* edge = edges.begin(); edge + 1 != edges.end(); ++edge) {
      expected.push_back({kGradients, {gradients.begin() + edge[0], gradients.begin() + edge[1]}, typical, edge[0]});
    }
  };
  for (Index pass = 0; pass < shape.passes(); ++pass) {
    const Layer layer = shape.layer(pass / shape.directions, pass % shape.directions);
    judge({layer.input_weights, layer.recurrent_weights, layer.bias, layer.bias + shape.biases()});
  }
  judge({shape.weight_count(), parameter_count(shape)});
}

Expectations expect(const Problem& problem, std::span<const HostView> views) {
  constexpr double kTypicalLoss = 0.3;
  const Shape shape = shape_of(problem);
  std::vector<double> parameters = views[kParameters].to_doubles();
  std::vector<double> first = views[kFirstMoments].to_doubles();
  std::vector<double> second = views[kSecondMoments].to_doubles();
  const Backward backward = backpropagate(shape, parameters, views[kX].to_doubles(), views[kTargets].to_doubles());
  const double step = views[kStepNumber].at(0);
  const double first_weight = 1 - std::pow(kFirstDecay, step);
  const double second_weight = 1 - std::pow(kSecondDecay, step);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const double gradient = backward.gradients[i];
    first[i] = kFirstDecay * first[i] + (1 - kFirstDecay) * gradient;
    second[i] = kSecondDecay * second[i] + (1 - kSecondDecay) * gradient * gradient;
    parameters[i] -= kLearningRate * first[i] / first_weight / (std::sqrt(second[i] / second_weight) + kEpsilon);
  }
  Expectations expected{{kLoss, {backward.loss}, kTypicalLoss}};
  expect_gradients(shape, backward.gradients, expected);
  expected.push_back({kNextParameters, std::move(parameters)});
  expected.push_back({kNextFirstMoments, std::move(first)});
  expected.push_back({kNextSecondMoments, std::move(second)});
  return expected;
}

/// A learnable series: each sample is noise around a level of its own times a fixed pattern, and the level is the
/// target.
void write_batch(const Problem& problem, std::uint64_t seed, Index step, std::span<const HostView> views) {
  constexpr double kSignalShare = 0.25;
  const Shape shape = shape_of(problem);
  const auto uniform = [](std::uint64_t counter) {
    return static_cast<double>(scramble(counter) >> 11U) * 0x1p-52 - 1;
  };
  std::uint64_t counter = scramble(scramble(seed) + step);
  std::vector<double> levels(shape.batch);
  for (double& level : levels) level = uniform(counter++);
  std::vector<double> x(views[kX].count);
  for (Index i = 0; i < std::ssize(x); ++i) {
    x[i] = kSignalShare * levels[i / shape.input % shape.batch] * Projection::sign(i % shape.input) +
           (1 - kSignalShare) * uniform(counter++);
  }
  views[kX].write(0, x);
  views[kTargets].write(0, levels);
  views[kStepNumber].write(0, std::vector{static_cast<double>(step + 1)});
}

std::vector<SuiteEntry> gru_suites() {
  return {{Suite::models, "input:256/hidden:512/batch:32/steps:50/layers:2/directions:2", {fp32, fp16}},
          {Suite::full, "input:104/hidden:768/batch:32/steps:50/layers:2"},
          {Suite::edge, "input:1/hidden:1/batch:1/steps:1", {fp32}},
          {Suite::edge, "input:31/hidden:67/batch:11/steps:3/layers:3"},
          {Suite::edge, "input:13/hidden:37/batch:5/steps:7/layers:2/directions:2"}};
}

std::vector<SuiteEntry> suites() {
  return {{Suite::standard, "input:104/hidden:768/batch:32/steps:50/layers:2", {fp32, tf32, fp16}},
          {Suite::quick, "input:64/hidden:128/batch:16/steps:20", {fp32}},
          {Suite::models, "input:104/hidden:768/batch:32/steps:50/layers:2", {fp32e}},
          {Suite::full, "input:104/hidden:768/batch:32/steps:50/layers:2", {bf16}},
          {Suite::full, "input:104/hidden:768/batch:256/steps:50/layers:2"},
          {Suite::full, "input:256/hidden:256/batch:64/steps:100"},
          {Suite::full, "input:1024/hidden:1024/batch:64/steps:25"},
          {Suite::edge, "input:1/hidden:1/batch:1/steps:1", {fp32}},
          {Suite::edge, "input:13/hidden:37/batch:3/steps:7"},
          {Suite::edge, "input:31/hidden:67/batch:11/steps:3/layers:3"},
          {Suite::edge, "input:24/hidden:136/batch:36/steps:3"},
          {Suite::models, "input:256/hidden:512/batch:32/steps:50/layers:2/directions:2", {fp32, fp16}},
          {Suite::edge, "input:13/hidden:37/batch:5/steps:7/layers:2/directions:2"}};
}

Operation describe_lstm() {
  return {
      .name = "lstm_train",
      .order = 42,
      .keys =
          {{"input", 512}, {"hidden", 1024}, {"batch", 256}, {"steps", 12}, {"layers", 3, 1}, rnn::directions_key()},
      .precisions = {fp32, fp32e, tf32, fp16, bf16},
      .tensors = tensors,
      .work = work,
      .reference = expect,
      .suites = suites,
      .training = Training{.updates = {{kParameters, kNextParameters},
                                       {kFirstMoments, kNextFirstMoments},
                                       {kSecondMoments, kNextSecondMoments}},
                           .starts_at_zero = {kFirstMoments, kSecondMoments},
                           .loss = kLoss,
                           .parameters = [](const Problem& problem) { return parameter_count(shape_of(problem)); },
                           .write_batch = write_batch}};
}

Operation describe_gru() {
  Operation gru = describe_lstm();
  gru.name = "gru_train";
  gru.order = 44;
  gru.suites = gru_suites;
  return gru;
}

const RegisterOperation kLstm(describe_lstm);
const RegisterOperation kGru(describe_gru);

}  // namespace
}  // namespace bench::rnn_train
