#include <gtest/gtest.h>

#include "bench/analysis/parts.hpp"
#include "bench/analysis/ranking.hpp"
#include "bench/analysis/unmeasured_card.hpp"
#include "bench/import/read_datasheets.hpp"
#include "bench/report/ranking_report.hpp"
#include "kernels/sdk/errors.hpp"
#include "tests/unit/results.hpp"

namespace bench {
namespace {

constexpr const char* kProduct = "gemm/k:1/bf16";

StoredResult card(const std::string& name, double product_time, double gbytes_per_s) {
  Result result = result_on("CPU", name, {steady("gemm/k:1/bf16/cublas", product_time)});
  result.context.roofs["gpu"].gbytes_per_s = gbytes_per_s;
  return {name + ".json", std::move(result)};
}

/// B has twice A's speed at the product, and four times its bandwidth.
std::vector<StoredResult> two_machines() { return {card("A", 2000, 1000), card("B", 1000, 4000)}; }

/// Of the other operator's 60 µs, its bytes explain 40 on A.
Workload recorded_on(const std::string& device, const std::string& problem = kProduct) {
  return {"mine",
          {{problem, 10, 100, 1e6, 1e4}},
          Recording{.device = device,
                    .gpu_us = 200,
                    .busy_us = 200,
                    .wall_us = 210,
                    .other = {{"aten::cat", 1, 60, 40e6}, {"communication", 1, 40, 0, true}}}};
}

bool concludes(const Ranking& ranking, const std::string& words) {
  return conclusion_of(ranking).find(words) != std::string::npos;
}

TEST(Prediction, ScalesEachPartOfTheRecordingByItsOwnRatio) {
  const std::vector<StoredResult> files = two_machines();
  const Ranking ranking = rank(files, {.workloads = {recorded_on("A")}});
  const std::vector<Prediction>& steps = ranking.workloads[0].steps;
  EXPECT_NEAR(steps[0].time.value, 200e3, 1);
  EXPECT_NEAR(steps[1].time.value, (100.0 / 2 + 40.0 / 4 + 20 + 40) * 1e3, 1);
  EXPECT_NEAR(steps[1].measured_share, 0.5, 1e-9);
  EXPECT_TRUE(concludes(ranking, "Only 50% of that rests on measured problems")) << conclusion_of(ranking);
  EXPECT_FALSE(concludes(ranking, "idle"));
}

TEST(Prediction, CallsAnEstimateAnEstimateAndIsLessSureOfIt) {
  const std::vector<StoredResult> files = two_machines();
  const Ranking measured = rank(files, {.workloads = {recorded_on("A")}});
  const Ranking estimated = rank(files, {.workloads = {recorded_on("A", "gemm/k:2/bf16")}});
  const Estimate& sure = measured.workloads[0].steps[1].time;
  const Estimate& unsure = estimated.workloads[0].steps[1].time;
  EXPECT_NEAR(unsure.value, sure.value, 1);  // By its neighbour, which does the same work.
  EXPECT_GT(unsure.interval().high, sure.interval().high);
  EXPECT_TRUE(concludes(estimated, "That is an estimate"));
}

TEST(Prediction, TakesNeighboursFromAPublishedRunOfTheSameCard) {
  const std::vector<StoredResult> published = two_machines();
  std::vector<StoredResult> files = two_machines();
  files[0].result.cases = {steady("gemm/k:2/bf16/cublas", 2000)};  // As after a run of the trace's problems.
  const auto products_on_b = [&](std::span<const StoredResult> runs) {
    const Ranking ranking = rank(files, {.workloads = {recorded_on("A", "gemm/k:2/bf16")}, .published = runs});
    return ranking.workloads[0].steps[1].by_kind[0];
  };
  EXPECT_NEAR(products_on_b(published), 100e3 / 2, 1);
  EXPECT_GT(products_on_b({}), 90e3);  // By the roofs alone, which hardly differ for this problem.

  files[0].result.context.machine.gpu = GpuFacts{.name = "A", .power_limit_watts = 1};
  EXPECT_GT(products_on_b(published), 90e3);
}

TEST(Prediction, FallsBackOnBenchsOwnTimesAndSaysSo) {
  const std::vector<StoredResult> files = two_machines();
  const Ranking ranking = rank(files, {.workloads = {recorded_on("C")}});
  EXPECT_NEAR(ranking.workloads[0].steps[1].by_kind[0], 10 * 1000, 1);
  EXPECT_NE(to_markdown(RankingReport{ranking}.document()).find("No result of the recording card, C,"),
            std::string::npos);
}

TEST(Prediction, SaysFirstThatTheGpuWasIdle) {
  const std::vector<StoredResult> files = two_machines();
  Workload workload = recorded_on("A");
  if (workload.recording) workload.recording->wall_us = 800;
  EXPECT_TRUE(conclusion_of(rank(files, {.workloads = {workload}})).starts_with("The GPU was idle for 75%"));
}

TEST(Money, GivesTheCostOfAMillionTokensOnCardsThatFit) {
  std::vector<StoredResult> files = two_machines();
  Workload workload{"model", {{kProduct, 3600}}, {}, ModelFacts{"token", 1, 1e9, "weights"}};
  // A million steps of 3.6 ms take B an hour. A's purchase is 1 an hour, and its 700 W are 0.07.
  const RankingRequest request{.prices = {Price{8766}, Price{3, "", true}}, .ownership = {1, 0.1}};
  const auto ranked = [&] {
    RankingRequest with_workload = request;
    with_workload.workloads = {workload};
    return rank(files, with_workload);
  };
  Ranking ranking = ranked();
  EXPECT_NEAR(cost_of_a_million(ranking, ranking.workloads[0], 0).value_or(0), 2.14, 1e-9);
  EXPECT_NEAR(cost_of_a_million(ranking, ranking.workloads[0], 1).value_or(0), 3, 1e-9);
  EXPECT_TRUE(concludes(ranking, "For the money, A is best"));

  if (auto& gpu = files[0].result.context.machine.gpu) gpu->memory_bytes = 1 << 20;
  ranking = ranked();
  EXPECT_TRUE(concludes(ranking, "do not fit A"));
  EXPECT_FALSE(concludes(ranking, "For the money"));
  EXPECT_EQ(advised_value(ranking, ranking.headline_workload(), 0), std::nullopt);
}

TEST(Money, GivesBothCostsInATie) {
  const std::vector<StoredResult> files = two_machines();
  const Workload workload{"model", {{kProduct, 3600}}, {}, ModelFacts{"token", 1, 1e9, "weights"}};
  const Ranking ranking = rank(files, {.prices = {Price{1, "", true}, Price{2.02, "", true}}, .workloads = {workload}});
  EXPECT_TRUE(concludes(ranking, "A and B tie: 2.00 and 2.02 a million tokens.")) << conclusion_of(ranking);
}

TEST(Money, GivesNoVerdictFromASmallPartOfAWorkload) {
  const std::vector<StoredResult> files = two_machines();
  const auto ranked = [&](double unmeasured_calls) {
    const Workload workload{"mine", {{kProduct, 9, {}, 1e9, 1}, {"gemm/k:2/bf16", unmeasured_calls, {}, 1e9, 1}}};
    return rank(files, {.prices = {Price{1}, Price{1}}, .workloads = {workload}});
  };
  EXPECT_TRUE(concludes(ranked(1), "For the money, B is best"));
  const Ranking ranking = ranked(9);
  EXPECT_TRUE(conclusion_of(ranking).ends_with("only 50% of it: too little for a verdict on price."))
      << conclusion_of(ranking);
  EXPECT_EQ(advised_value(ranking, ranking.headline_workload(), 1), std::nullopt);
}

TEST(Summary, SaysWhichOfSeveralWorkloadsItIsAbout) {
  const std::vector<StoredResult> files = two_machines();
  const Ranking ranking = rank(files, {.workloads = {{"one", {{kProduct}}}, {"other", {{kProduct}}}}});
  EXPECT_NE(to_markdown(summary_section(ranking)).find("speeds are on one alone"), std::string::npos);
}

TEST(Parts, JoinOnlyOnOneMachineAndWithNoCaseInCommon) {
  const auto part = [](const std::string& gpu, const std::string& name) {
    return StoredResult{name, result_on("CPU", gpu, {steady(name + "/fp32/cublas", 1)})};
  };
  std::vector files{part("A", "add/n:1"), part("B", "add/n:2"), part("A", "add/n:2"), part("A", "add/n:1"),
                    part("A", "add/n:3")};
  files.back().result.context.host_name = "elsewhere";
  EXPECT_EQ(join_parts(files), (std::vector<std::size_t>{0, 1, 0, 2, 3}));
  EXPECT_EQ(files[0].result.cases.size(), 2U);
}

TEST(Datasheets, ScaleAMeasuredCardAndAreMarked) {
  const auto [cards, unused_columns] = parse_datasheets(
      "Name;Memory GB;bandwidth_gb_s;fp32_tflops;fp16_tflops;Remarks\r\nSlow;24;1000;80,5;160;used\r\n"
      "Fast;24;2000;80,5;\r\nTotal;48;3000;161;160\r\n");
  EXPECT_EQ(unused_columns, std::vector<std::string>{"Remarks"});
  ASSERT_EQ(cards.size(), 2U);
  EXPECT_EQ(cards[0].tflops.at("fp32"), 80.5);
  Result measured = result_on("CPU", "A", {steady("add/n:1/fp32/cublas", 1e6), steady("gemm/k:1/bf16/cublas", 1)});
  measured.cases[0].bytes = 3e9;
  const std::vector<StoredResult> files{{"slow", estimated_result(cards[0], measured)},
                                        {"fast", estimated_result(cards[1], measured)}};
  const Ranking ranking = rank(files, {});
  EXPECT_NEAR(ranking.overall.speeds[1].ratio.value, 2, 0.01);
  EXPECT_GT(ranking.overall.speeds[1].ratio.high, 2.4);
  EXPECT_EQ(ranking.machines[1].label, "Fast (estimate)");
  EXPECT_EQ(files[1].result.cases[1].reason, "the datasheet has no figure for bf16");
}

TEST(Datasheets, NameWhatIsWrong) {
  for (const char* text : {"", "name,memory_gb,bandwidth_gb_s\nA,1,1", "name,memory_gb,bandwith\nA,1,1",
                           "name,memory_gb,bandwidth_gb_s,fp32_tflops\nA,1,fast,1"})
    EXPECT_THROW(parse_datasheets(text), InputError) << text;
}

}  // namespace
}  // namespace bench
