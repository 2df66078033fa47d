#include "bench/analysis/ranking.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "bench/analysis/fleet.hpp"
#include "bench/analysis/roofline.hpp"
#include "bench/report/ranking_report.hpp"
#include "tests/unit/results.hpp"

namespace bench {
namespace {

using Texts = std::vector<std::string>;

/// B is twice as fast at add and equal at GEMM, and only it fits the large add. Its own kernel is no library.
std::vector<StoredResult> two_cards() {
  return {{"a.json", result_on("CPU", "A",
                               {steady("add/n:1/fp32/cublas", 200), steady("add/n:1/fp32/cudnn", 300),
                                steady("gemm/k:1/bf16/cublas", 100),
                                untimed("add/n:9/fp32/cublas", Status::skipped, "does not fit in GPU memory")})},
          {"b.json", result_on("CPU", "B",
                               {steady("add/n:1/fp32/cublas", 100), steady("gemm/k:1/bf16/cublas", 100.5),
                                steady("gemm/k:1/bf16/cuda", 1), steady("add/n:9/fp32/cublas", 5)})}};
}

TEST(Ranking, CoversOnlySharedProblemsOnTheLibraryPaths) {
  const std::vector<StoredResult> files = two_cards();
  const Ranking ranking = rank(files, {});
  EXPECT_NEAR(ranking.overall.speeds[1].ratio.value, std::sqrt(2 / 1.005), 1e-9);
  EXPECT_FALSE(ranking.groups[0].speeds[1].is_tie);
  EXPECT_TRUE(ranking.groups[1].speeds[1].is_tie);
  EXPECT_EQ(ranking.left_out, Texts{"add/n:9/fp32"});
  EXPECT_NE(to_terminal(RankingReport{ranking}.document(), false).find("A, does not fit in GPU memory: add/n:9/fp32"),
            std::string::npos);
  EXPECT_EQ(ranking.warnings, Texts{});
}

TEST(Ranking, WarnsOfACpuWhoseThreadsSharedCores) {
  const auto machine = [](const std::string& cpu, double crowding) {
    CaseResult result = timed("add/n:1/fp32/eigen", std::vector<double>(10, 100));
    for (Round& round : result.rounds)
      round.samples = {{.call_time = 100, .arithmetic_probe = 50 * crowding, .lone_probe = 50}};
    return StoredResult{cpu + ".json", result_on(cpu, "", {result})};
  };
  const std::vector<StoredResult> files{machine("Whole", 1.2), machine("Halved", 2)};
  const Texts warnings = rank(files, {}).warnings;
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_TRUE(warnings[0].starts_with("The threads of Halved")) << warnings[0];
  EXPECT_TRUE(warnings[0].ends_with("may be 2.0 times as fast.")) << warnings[0];
}

TEST(Ranking, WeighsByTheWorkloadAndThePrice) {
  const std::vector<StoredResult> files = two_cards();
  const Ranking ranking =
      rank(files, {.prices = {Price{10}, Price{20}},
                   .workloads = {{"mine", {{"add/n:1/fp32", 1}, {"gemm/k:1/bf16", 8}, {"add/n:9/fp32", 1}}}}});
  EXPECT_NEAR(ranking.headline().speeds[1].ratio.value, 1000.0 / 904, 1e-9);
  EXPECT_EQ(ranking.workloads[0].left_out, 1U);
  EXPECT_EQ(conclusion_of(ranking),
            "B is 1.11x (1.08 to 1.13) as fast as A on the shared part of the workload mine. For the money, A is best, "
            "at 1.81x the "
            "speed per price of B.");
}

TEST(Ranking, TakesACpuAloneAndWarnsOfUnequalRuns) {
  std::vector<StoredResult> files = two_cards();
  files[0].result = result_on("C", "", {steady("add/n:1/fp32/eigen", 400), steady("gemm/k:1/fp32/eigen", 1608)});
  files[0].result.context.settings.cache = "cold";
  const Ranking ranking = rank(files, {});
  EXPECT_EQ(ranking.gpu_time, "call");
  EXPECT_NEAR(ranking.overall.speeds[1].ratio.value, 8, 1e-9);
  EXPECT_EQ(ranking.warnings, Texts{"The runs differ in --cache: cold on C (4 threads); warm on B."});
}

TEST(Ranking, JoinsASustainedRunToItsMachine) {
  std::vector<StoredResult> files = two_cards();
  for (const auto& [gpu, joules] : {std::pair{"B", 2.0}, {"A", 3.0}}) {
    Result& result =
        files.emplace_back(StoredResult{gpu, result_on("CPU", gpu, {steady("gemm/k:1/bf16/cublas", 125)})}).result;
    result.context.settings.sustain = 5;
    result.context.selection.workloads = {{"only to pick cases", {{"gemm/k:1/bf16", 1}}}};
    result.cases[0].rounds[0].joules = joules;
  }
  const Ranking ranking = rank(files, {});
  ASSERT_EQ(ranking.machines.size(), 2U);
  EXPECT_TRUE(ranking.workloads.empty());
  EXPECT_EQ(ranking.endurance[0].share_of_burst, 0.8);
  EXPECT_EQ(ranking.endurance[0].watts, std::nullopt);
  EXPECT_NEAR(ranking.work_per_joule[1].value_or(0), 1.5, 1e-9);
}

TEST(Ranking, HoldsASustainedCaseAgainstItsOwnBurst) {
  std::vector<StoredResult> files = two_cards();
  files.push_back(
      {"held", result_on("CPU", "A", {steady("add/n:1/fp32/cudnn", 400), steady("add/n:9/fp32/cublas", 7)})});
  files.back().result.context.settings.sustain = 5;
  const Ranking ranking = rank(files, {});
  ASSERT_EQ(ranking.endurance.size(), 2U);
  EXPECT_EQ(ranking.endurance[0].share_of_burst, 0.75);
  EXPECT_EQ(ranking.endurance[1].share_of_burst, std::nullopt);
}

TEST(Ranking, OfOneFileIsItsCpuAgainstItsGpu) {
  const std::vector<StoredResult> files{
      {"a", result_of({steady("add/n:1/fp32/eigen", 900), steady("add/n:1/fp32/cublas", 100)})}};
  EXPECT_EQ(
      conclusion_of(rank(files, {})),
      "GPU is 9.0x (7.3 to 12) as fast as CPU (4 threads) over 1 shared problem. With copies to and from the host, the "
      "GPU's speed is 4.5x (3.5 to 5.7) the CPU's.");
  EXPECT_NEAR(rank(files, {.gpu_time = "copy"}).overall.speeds[1].ratio.value, 4.5, 1e-9);
}

TEST(Fleet, NamesWhatIsSlowerThanItsOwnKind) {
  std::vector<StoredResult> files;
  for (const auto& [gpu, add, gemm] :
       {std::tuple{"A", 100, 100}, {"A", 101, 99}, {"A", 100, 108}, {"A", 130, 130}, {"A", 99, 100}, {"B", 500, 500}}) {
    files.push_back({"node" + std::to_string(files.size()),
                     result_on("CPU", gpu, {steady("add/cuda", add), steady("gemm/cuda", gemm)})});
  }
  const std::vector<FleetGroup> groups = survey_fleet(files, 0.05);
  ASSERT_EQ(groups.size(), 2U);
  Texts slow;
  for (const FleetMember& member : groups[0].members) {
    if (member.is_slow) slow.push_back(member.label + " " + member.slow_parts.front().first);
  }
  EXPECT_EQ(slow, (Texts{"node3 GPU 0 add", "node2 GPU 0 gemm"}));
  EXPECT_FALSE(groups[1].members[0].is_slow);
}

TEST(Roofline, TakesTheHighestFloor) {
  // The case does 1e6 FLOP on 1e4 bytes in 1,000 ns.
  const auto share_under = [](const Roofs& roofs) {
    Result result = result_of({timed("gemm/fp32/cuda", {1000})});
    result.context.roofs["gpu"] = roofs;
    const RoofShare roof = roof_share(summarise(result.cases).front(), result.context).value_or(RoofShare{"none"});
    return std::pair(std::string(roof.bound), roof.share);
  };
  EXPECT_EQ(share_under({100, {{"fp32", 2000}}, 10}), std::pair(std::string("arithmetic"), 0.5));
  EXPECT_EQ(share_under({12.5, {{"fp32", 2000}}, 10}), std::pair(std::string("memory"), 0.8));
  EXPECT_EQ(share_under({100, {{"fp32", 2000}}, 900}), std::pair(std::string("launch"), 0.9));
  EXPECT_EQ(share_under({100, {{"bf16", 2000}}, 900}).first, "none");
}

}  // namespace
}  // namespace bench
