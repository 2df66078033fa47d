#include <fmt/format.h>

#include "bench/claims/claim.hpp"
#include "bench/claims/losses.hpp"
#include "bench/problems/names.hpp"
#include "bench/report/units.hpp"
#include "kernels/sdk/operation.hpp"

namespace bench {
namespace {

constexpr double kClaimed = 35.0 / 2;
constexpr int kSteps = 16;

Problem model(int batch, std::string_view precision = "fp32") {
  return parse_problem(fmt::format("lstm_train/input:104/hidden:768/batch:{}/steps:50/layers:2/{}", batch, precision));
}

/// One row of the table that shows how the ratio moves.
struct Condition {
  int threads;
  int batch;
  std::string precision;
  std::string backend;
  std::vector<MeasurementId> on_cpu;
  MeasurementId gpu;
};

std::vector<Condition> want_conditions(Experiment& experiment) {
  const int all = experiment.inventory().settings.threads;
  std::vector<Condition> conditions;
  const auto want = [&](int threads, int batch, const std::string& precision, const std::string& backend) {
    conditions.push_back({threads, batch, precision, backend, experiment.want_on_cpu(model(batch), threads),
                          experiment.want(model(batch, precision), backend)});
  };
  for (int threads = 1; threads < all; threads *= 2) want(threads, 32, "fp32", "cudnn");
  for (const char* precision : {"fp32", "tf32", "fp16"}) want(all, 32, precision, "cudnn");
  want(all, 32, "fp32", "cuda");
  want(all, 256, "fp32", "cudnn");
  return conditions;
}

std::optional<Estimate> speedup_under(const Experiment& experiment, const Condition& condition) {
  return experiment.speedup(experiment.fastest(condition.on_cpu), condition.gpu, copy_time);
}

Table condition_table(const Experiment& experiment, const std::vector<Condition>& conditions) {
  Table table{{{"CPU threads"},
               {"batch"},
               {"CPU path", false},
               {"its fp32 step"},
               {"GPU path", false},
               {"its step"},
               {"speed-up"}}};
  for (const Condition& each : conditions) {
    const MeasurementId cpu = experiment.fastest(each.on_cpu);
    table.rows.push_back(
        {{std::to_string(each.threads), std::to_string(each.batch), experiment.result(cpu).backend,
          time_with_range(experiment.time(cpu)), each.backend + " " + each.precision,
          time_with_range(experiment.time(each.gpu, copy_time)), ratio_with_range(speedup_under(experiment, each))}});
  }
  return table;
}

/// With how few threads the CPU falls as far behind as the post's did.
std::string cpu_conditions(const Experiment& experiment, const std::vector<Condition>& conditions) {
  const Condition* reached = nullptr;
  const Condition* missed = nullptr;
  for (const Condition& each : conditions) {
    const std::optional<Estimate> speedup = speedup_under(experiment, each);
    if (!speedup || each.gpu != conditions.front().gpu) continue;
    if (speedup->interval().low >= kClaimed) reached = &each;
    if (speedup->interval().high < kClaimed && missed == nullptr) missed = &each;
  }
  const auto told = [&](const Condition& each) {
    return fmt::format("{}, at {}", counted(each.threads, "thread"), ratio_with_range(speedup_under(experiment, each)));
  };
  std::string text = fmt::format(
      "A step's speed-up surely reaches {:.1f}x {}.", kClaimed,
      reached == nullptr ? "on no number of this CPU's threads" : "if this CPU is held to at most " + told(*reached));
  if (missed != nullptr) text += fmt::format(" It surely falls short from {}.", told(*missed));
  return text;
}

void show_epochs(const Experiment& experiment, const std::vector<MeasurementId>& on_cpu, MeasurementId gpu,
                 Finding& finding) {
  Table table{{{"epoch on", false}, {"time"}, {"a step"}, {"loss, first quarter"}, {"last quarter"}}};
  std::string trouble;
  std::vector<MeasurementId> all = on_cpu;
  all.push_back(gpu);
  for (const MeasurementId id : all) {
    const std::optional<Estimate> step = experiment.time(id);
    if (!step) continue;
    const std::string& backend = experiment.result(id).backend;
    const std::vector<double>& losses = finding.losses[backend] = experiment.losses(id);
    table.rows.push_back({{backend, time_with_range(*step / Estimate{1.0 / kSteps}), time_with_range(step),
                           format_number(opening_loss(losses)), format_number(closing_loss(losses))}});
    if (!loss_falls(losses)) trouble = "the loss does not fall on " + backend;
  }
  if (!table.rows.empty()) finding.evidence.emplace_back(std::move(table));
  if (const MeasurementId cpu = experiment.fastest(on_cpu); experiment.has(cpu) && experiment.has(gpu)) {
    const double gap = loss_gap(experiment.losses(cpu), experiment.losses(gpu));
    finding.evidence.emplace_back(
        Paragraph{{fmt::format("  At every step the two losses agree to within {:.1e} of their size.", gap)}});
    if (gap > kLargestLossGap) trouble = "the two sides' losses do not agree";
  }
  finding.reason = trouble;
  finding.is_fault = !trouble.empty();
}

}  // namespace

Judge lstm_epoch(Experiment& experiment) {
  const Problem problem = model(32);
  const std::vector<MeasurementId> on_cpu = experiment.want_on_cpu(problem, 0, kSteps);
  const MeasurementId gpu = experiment.want(problem, "cudnn", 0, kSteps);
  return [&experiment, problem, on_cpu, gpu, conditions = want_conditions(experiment)] {
    const MeasurementId cpu = experiment.fastest(on_cpu);
    const std::optional<Training>& training = problem.operation->training;
    const Index parameters = training ? training->parameters(problem) : 0;
    Finding finding{
        .claim = fmt::format("A 2023 blog post: installing cuDNN cut an epoch of a 7.4M-parameter TensorFlow LSTM from "
                             "35 s on the CPU to "
                             "2 s on the GPU. That is {:.1f}x; its own \"94.8% less\" would be {:.1f}x.",
                             kClaimed, 1 / (1 - 0.948)),
        .rule = fmt::format("The lower end of the range, against the fastest CPU path on all threads, reaches {:.1f}x.",
                            kClaimed),
        .conditions = fmt::format(
            "The post names neither its layers, its data nor its hardware, so this model is a stand-in: input 104, two "
            "layers of 768 and a dense head, {} parameters; 50 steps, batch 32, strict fp32, Adam. An epoch is {} "
            "batches of a synthetic series, copied in from the host.",
            format_count(parameters), kSteps),
        .claimed = kClaimed,
        .measured = experiment.speedup(cpu, gpu),
        .measure = fmt::format("the epoch of {} on {} over cuDNN's", experiment.result(cpu).backend,
                               counted(experiment.inventory().settings.threads, "thread")),
        .parameters = parameters};
    show_epochs(experiment, on_cpu, gpu, finding);
    finding.evidence.emplace_back(condition_table(experiment, conditions));
    finding.decide_by_range(experiment, {gpu, cpu}, kClaimed);
    if (finding.measured) finding.remarks.push_back(cpu_conditions(experiment, conditions));
    return finding;
  };
}

}  // namespace bench
