#include "kernels/rnn/problem.hpp"

#include "kernels/rnn/reference.hpp"
#include "kernels/sdk/operation.hpp"

namespace bench::rnn {
namespace {

using enum Precision;

std::vector<TensorSpec> tensors(const Problem& problem) {
  const Shape shape = shape_of(problem);
  const ElementType type = problem.type();
  const TensorSpec weights = weights_spec(shape, type);
  const std::vector<Index> states{shape.passes(), shape.batch, shape.hidden};
  std::vector<TensorSpec> all{{"x", Role::input, type, {shape.steps, shape.batch, shape.input}},
                              weights,
                              {"first h", Role::input, type, states}};
  if (!shape.is_gru) all.push_back({"first c", Role::input, type, states});
  all.push_back({"y", Role::output, type, {shape.steps, shape.batch, shape.width()}});
  if (!shape.is_gru) all.push_back({"last c", Role::output, type, states});
  if (problem.has("steps")) all.push_back({"last h", Role::output, type, states});
  return all;
}

Work work(const Problem& problem) {
  const Shape shape = shape_of(problem);
  return {.flops = forward_flops(shape),
          .bytes = tensor_bytes(problem),
          .scratch_elements = checked_product({shape.passes(), shape.rows(), shape.gates()})};
}

Expectations expect(const Problem& problem, std::span<const HostView> views) {
  constexpr double kTypicalState = 0.1;
  const Shape shape = shape_of(problem);
  const Forward result =
      forward(shape, views[kWeights].to_doubles(), views[kX].to_doubles(), views[kFirstHidden].to_doubles(),
              shape.is_gru ? std::vector<double>() : views[kFirstCell].to_doubles());
  const auto last = [&](std::vector<double> Trace::* states) {
    std::vector<double> values;
    for (const Trace& trace : result.passes)
      values.insert(values.end(), (trace.*states).end() - shape.state(), (trace.*states).end());
    return values;
  };
  if (shape.is_gru) return {{kGruY, result.y, kTypicalState}, {kGruLastHidden, last(&Trace::hidden), kTypicalState}};
  Expectations expected{{kY, result.y, kTypicalState}, {kLastCell, last(&Trace::cell), kTypicalState}};
  if (problem.has("steps")) expected.push_back({kLastHidden, last(&Trace::hidden), kTypicalState});
  return expected;
}

std::string square(Index hidden, Index batch) {
  return "input:" + std::to_string(hidden) + "/hidden:" + std::to_string(hidden) + "/batch:" + std::to_string(batch);
}

std::vector<SuiteEntry> step_suites() {
  std::vector<SuiteEntry> entries;
  for (const std::string& sizes : {square(512, 1), square(1024, 1), square(1024, 64)}) {
    entries.push_back({Suite::standard, sizes, {fp32, tf32, fp16}});
  }
  entries.push_back({Suite::quick, square(512, 1), {fp32}});
  entries.push_back({Suite::quick, square(1024, 64), {fp32, fp16}});
  for (const Index hidden : {128, 256, 512, 1024, 2048}) {
    for (const Index batch : {1, 4, 16, 64, 256})
      entries.push_back({Suite::full, square(hidden, batch), {fp32, fp16, bf16}});
  }
  for (const char* sizes : {"input:1/hidden:1/batch:1", "input:13/hidden:37/batch:3", "input:131/hidden:67/batch:71",
                            "input:72/hidden:200/batch:17", "input:520/hidden:136/batch:1"}) {
    entries.push_back({Suite::edge, sizes});
  }
  return entries;
}

std::string sequence(Index hidden, Index batch, Index steps) {
  return square(hidden, batch) + "/steps:" + std::to_string(steps);
}

std::vector<SuiteEntry> both_directions() {
  return {{Suite::models, sequence(512, 32, 100) + "/layers:2/directions:2", {fp32, fp16}},
          {Suite::edge, "input:1/hidden:1/batch:1/steps:1/directions:2", {fp32}},
          {Suite::edge, "input:13/hidden:37/batch:5/steps:7/directions:2"},
          {Suite::edge, "input:21/hidden:72/batch:11/steps:4/layers:3/directions:2", {fp32, fp16}}};
}

std::vector<SuiteEntry> gru_suites() {
  std::vector<SuiteEntry> entries = both_directions();
  entries.insert(entries.end(), {{Suite::models, sequence(512, 32, 100), {fp32, fp16}},
                                 {Suite::full, sequence(256, 1, 150)},
                                 {Suite::full, sequence(1024, 64, 25)},
                                 {Suite::edge, "input:1/hidden:1/batch:1/steps:1", {fp32}},
                                 {Suite::edge, "input:131/hidden:67/batch:11/steps:3/layers:3"},
                                 {Suite::edge, "input:24/hidden:200/batch:1/steps:5", {fp32}}});
  return entries;
}

std::vector<SuiteEntry> sequence_suites() {
  std::vector<SuiteEntry> entries;
  for (const std::string& sizes :
       {sequence(256, 1, 150), sequence(256, 32, 150), sequence(512, 4, 25), sequence(512, 32, 100),
        sequence(1024, 1, 100), sequence(1024, 64, 25), sequence(2048, 64, 25),
        std::string("input:104/hidden:768/batch:32/steps:50/layers:2")}) {
    entries.push_back({Suite::standard, sizes, {fp32, tf32, fp16}});
    entries.push_back({Suite::models, sizes, {fp32e}});
  }
  entries.push_back({Suite::quick, sequence(256, 32, 150), {fp32, fp16}});
  entries.push_back({Suite::quick, sequence(512, 4, 25), {fp32}});
  for (const Index hidden : {128, 256, 512, 1024, 2048}) {
    for (const Index batch : {1, 8, 32, 128})
      entries.push_back({Suite::full, sequence(hidden, batch, 50), {fp32, fp16, bf16}});
  }
  for (const Index batch : {1, 8})
    entries.push_back({Suite::full, sequence(256, batch, 200) + "/layers:3", {fp32, fp16}});
  for (const char* sizes : {"input:1/hidden:1/batch:1/steps:1", "input:13/hidden:37/batch:3/steps:7",
                            "input:131/hidden:67/batch:11/steps:3/layers:3",
                            "input:24/hidden:200/batch:1/steps:5/layers:2", "input:40/hidden:520/batch:13/steps:3"}) {
    entries.push_back({Suite::edge, sizes});
  }
  // More weights than a card's registers hold.
  entries.push_back({Suite::edge, "input:8/hidden:1301/batch:3/steps:2", {fp32}});
  entries.push_back({Suite::edge, "input:8/hidden:1700/batch:2/steps:2", {fp32}});
  std::ranges::move(both_directions(), std::back_inserter(entries));
  return entries;
}

Operation describe_step() {
  return {.name = "lstm_step",
          .order = 40,
          .keys = {{"input", 2048}, {"hidden", 2048}, {"batch", 256}},
          .precisions = {fp32, fp32e, tf32, fp16, bf16},
          .tensors = tensors,
          .work = work,
          .reference = expect,
          .suites = step_suites,
          .ladder = Ladder{"input = hidden; batch 1", 8, 2048, [](Index hidden) { return square(hidden, 1); }}};
}

Operation describe_sequence() {
  Operation lstm = describe_step();
  lstm.name = "lstm_seq";
  lstm.order = 41;
  lstm.keys.insert(lstm.keys.end(), {{"steps", 20}, {"layers", 3, 1}, directions_key()});
  lstm.suites = sequence_suites;
  lstm.ladder.reset();
  return lstm;
}

Operation describe_gru() {
  Operation gru = describe_sequence();
  gru.name = "gru_seq";
  gru.order = 43;
  gru.suites = gru_suites;
  gru.ladder =
      Ladder{"input = hidden; batch 8, 16 steps", 8, 512, [](Index hidden) { return sequence(hidden, 8, 16); }};
  return gru;
}

const RegisterOperation kStep(describe_step);
const RegisterOperation kSequence(describe_sequence);
const RegisterOperation kGru(describe_gru);

}  // namespace
}  // namespace bench::rnn
