#include "tests/fuzz/readers.hpp"

#include <cmath>
#include <cstdint>

#include "bench/import/load_workload.hpp"
#include "bench/import/read_datasheets.hpp"
#include "bench/import/read_result.hpp"
#include "bench/import/workload.hpp"
#include "bench/records/result_file.hpp"
#include "bench/report/ranking_report.hpp"
#include "bench/report/run_report.hpp"
#include "bench/report/trace_report.hpp"
#include "bench/report/verdict_report.hpp"
#include "bench/trace/read_trace.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

bool accepts(const auto& read) {
  try {
    read();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void exercise_trace_reader(std::string_view text) {
  Workload workload;
  if (!accepts([&] { workload = parse_trace(text); })) return;
  const Recording recording = workload.recording.value_or(Recording{});
  double accounted = 0;
  for (const WorkloadEntry& entry : workload.entries) accounted += entry.recorded_us.value_or(0);
  for (const OtherOperator& other : recording.other) accounted += other.recorded_us;
  if (!(std::abs(accounted - recording.gpu_us) <= 1e-6 * (1 + recording.gpu_us)))
    throw std::logic_error("a trace's parts do not add up to its GPU time");
  count_work(workload);
  to_terminal(TraceReport{workload, recording}.document(true), false);
}

}  // namespace

void exercise_readers(std::string_view text) {
  exercise_trace_reader(text);
  if (text.find("traceEvents") != std::string_view::npos) return;  // The other readers would take most of the time.
  // Under the sanitizers the largest sweep outlasts the fuzzer's time limit, so most of the allowance is spent first.
  constexpr Index kProblemsLeft = 2000;
  ProblemTally tally;
  tally.add(Sweep("add/n:1.." + std::to_string(kMostSweptProblems - kProblemsLeft) + "+1/fp32"));
  accepts([&] { parse_workload(text, {}, tally); });
  accepts([&] {
    Thresholds thresholds;
    thresholds.add_rules(text);
    return thresholds.of("gemm/m:64/n:64/k:64/fp16/cuda");
  });
  accepts([&] { parse_datasheets(text); });
  std::vector<StoredResult> files(2);
  Result& result = files.front().result;
  if (!accepts([&] { result = parse_result(text); })) return;
  files.back() = {"again", parse_result(to_json_text(result))};
  if (count_measured(files.back().result) > count_measured(result))
    throw std::logic_error("storing a result changed its cases");
  for (const bool details : {false, true}) to_terminal(run_report(result, details), false);
  const Comparison comparison = compare(result, result, Thresholds());
  if (comparison.count(Verdict::slower) > 0) throw std::logic_error("a result is slower than itself");
  to_markdown(VerdictReport{&comparison, "", "", [](const std::string& name) { return name; }}.document(
      comparison.cases.size()));
  if (!result.context.is_foreign()) static_cast<void>(RankingReport{rank(files, {})}.html());
}

}  // namespace bench

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  bench::exercise_readers({reinterpret_cast<const char*>(data), size});
  return 0;
}
