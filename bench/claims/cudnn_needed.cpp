
#include <algorithm>

#include "bench/claims/claim.hpp"
#include "bench/problems/suites.hpp"
#include "bench/report/units.hpp"
#include "bench/support/mapped.hpp"

namespace bench {
namespace {

using MeasurementIds = std::vector<MeasurementId>;

/// The ratio of the geometric means over the problems.
std::optional<Estimate> mean_ratio(const Experiment& experiment, const MeasurementIds& slower,
                                   const MeasurementIds& faster, TimeOf which) {
  const auto is_measured = [&](MeasurementId id) { return experiment.has(id); };
  if (!std::ranges::all_of(slower, is_measured) || !std::ranges::all_of(faster, is_measured)) return std::nullopt;
  const auto mean = [&](const MeasurementIds& ids) {
    return geometric_mean(mapped(ids, [&](MeasurementId id) { return estimate(experiment.result(id), which); }));
  };
  return mean(slower) / mean(faster);
}

}  // namespace

Judge cudnn_needed(Experiment& experiment) {
  std::vector<Problem> problems = suite_problems(Suite::standard);
  std::erase_if(problems, [](const Problem& problem) {
    return (problem.operation->name != "lstm_step" && problem.operation->name != "lstm_seq") ||
           problem.precision == Precision::tf32;
  });
  const auto want_all = [&](std::string_view backend) {
    return mapped(problems, [&](const Problem& problem) { return experiment.want(problem, backend); });
  };
  return [&experiment, problems, cublas = want_all("cublas"), cudnn = want_all("cudnn"), own = want_all("cuda")] {
    Finding finding{
        .claim = "The same blog post asks whether cuDNN is really needed.",
        .rule = "cuDNN's LSTM beats the cuBLAS-only path by more than the range, as a geometric mean.",
        .conditions =
            "The standard suite's LSTM steps and sequences in fp32 and fp16, in device time. The cuBLAS-only path has "
            "tuned GEMMs, projects all inputs at once, and runs one pointwise kernel a step.",
        .measured = mean_ratio(experiment, cublas, cudnn, real_time),
        .measure = "the cuBLAS-only path's time over cuDNN's"};
    Table table{{{"problem", false}, {"cuBLAS only"}, {"cuDNN"}, {"own"}}};
    for (std::size_t i = 0; i < problems.size(); ++i) {
      if (!experiment.has(cublas[i]) && !experiment.has(cudnn[i]) && !experiment.has(own[i])) continue;
      const auto cell = [&](const MeasurementIds& ids) { return time_range(experiment.time(ids[i], real_time)); };
      table.rows.push_back({{problems[i].name(), cell(cublas), cell(cudnn), cell(own)}});
    }
    Table means{{{"geometric mean", false}, {"ratio"}}};
    const auto add_mean = [&](const char* name, const std::optional<Estimate>& ratio) {
      means.rows.push_back({{name, ratio_with_range(ratio)}});
    };
    add_mean("cuBLAS only over cuDNN, device time", finding.measured);
    add_mean("cuBLAS only over cuDNN, ordinary calls", mean_ratio(experiment, cublas, cudnn, call_time));
    add_mean("cuDNN over the own kernels, device time", mean_ratio(experiment, cudnn, own, real_time));
    if (!table.rows.empty()) finding.evidence = {std::move(table), std::move(means)};
    MeasurementIds needed = cudnn;
    needed.insert(needed.end(), cublas.begin(), cublas.end());
    finding.decide_by_range(experiment, needed, 1);
    return finding;
  };
}

}  // namespace bench
