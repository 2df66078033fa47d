// Estimates, speed-ups, roofs, and the short table's answer.
#include <cmath>
#include <random>

#include "bench/analysis/roofline.hpp"
#include "bench/problems/suites.hpp"
#include "bench/records/hardware.hpp"
#include "bench/records/host_state.hpp"
#include "bench/report/run_report.hpp"
#include "bench/support/text.hpp"
#include "tests/unit/results.hpp"
#include "tests/unit/support.hpp"

namespace bench {
namespace {

/// One round with these samples, each behind an arithmetic probe of the same length.
CaseResult sampled(const std::string& name, const std::vector<double>& samples) {
  CaseResult result = timed(name, {median(samples)});
  for (const double time : samples) result.rounds[0].samples.push_back({.call_time = time, .arithmetic_probe = time});
  return result;
}

CaseResult on_gpu(const std::string& name, double call, double copy) {
  CaseResult result = steady(name, call / 2);
  for (Round& round : result.rounds) std::tie(round.call_time, round.copy_time) = std::pair(call, copy);
  return result;
}

double reach_of(const Estimate& estimate) { return estimate.interval().high / estimate.value; }

std::string printed(const Result& result, bool details = false) {
  return to_terminal(run_report(result, details), false);
}

bool says(const std::string& text, std::string_view words) { return text.find(words) != std::string::npos; }

TEST(Estimate, TakesTheQuietSamplesAndWidensWithTheRest) {
  const Estimate quiet = estimate(sampled("add/n:1/fp32/eigen", {100, 100, 100, 100, 100}), real_time);
  const Estimate disturbed = estimate(sampled("add/n:1/fp32/eigen", {100, 190, 100, 250, 200}), real_time);
  EXPECT_EQ(quiet.value, 100);
  EXPECT_EQ(disturbed.value, 100);
  EXPECT_GT(reach_of(quiet), 1.1);  // Samples that agree may all lie in one spell.
  EXPECT_GT(reach_of(disturbed), 1.2 * reach_of(quiet));
}

TEST(Estimate, IsTheMedianRoundInAFileWithoutSamples) {
  EXPECT_EQ(estimate(timed("add/n:1/fp32/eigen", {90, 130, 100}), real_time).value, 100);
}

TEST(Estimate, WidensOnAHostThatOthersLoad) {
  CaseResult result = sampled("add/n:1/fp32/eigen", {100, 100, 100});
  const double alone = reach_of(estimate(result, real_time));
  EXPECT_FALSE(host_state({&result, 1}).value_or(HostState{.busy = true}).busy);
  result.rounds[0].other_load = 0.5;
  EXPECT_GT(reach_of(estimate(result, real_time)), 1.2 * alone);
  EXPECT_TRUE(says(printed(result_of({result})), "other programs took 50% of its CPUs' time"));
}

TEST(Estimate, WidensWhereEvenTheQuietSamplesWereCrowded) {
  const auto reach = [](double quiet_probe, double worst_probe) {
    CaseResult result = sampled("add/n:1/fp32/eigen", std::vector<double>(10, 100));
    for (Sample& sample : result.rounds[0].samples)
      std::tie(sample.arithmetic_probe, sample.lone_probe) = std::pair(quiet_probe, 50);
    result.rounds[0].samples.back().arithmetic_probe = worst_probe;
    return estimate(result, real_time).shared_reach;
  };
  const double floor = reach(50, 50);
  EXPECT_EQ(reach(50, 120), floor);
  EXPECT_NEAR(reach(60, 120), std::hypot(floor, std::log(1.44)), 1e-12);
  EXPECT_EQ(reach(90, 90), floor);  // As with two threads on each core of a quiet machine.
}

TEST(Estimate, AMeanKeepsWhatItsCasesShare) {
  const std::vector<Estimate> many(100, Estimate{5, 0.2, 0.3});
  const Estimate mean = geometric_mean(many);
  EXPECT_NEAR(mean.value, 5, 1e-12);
  EXPECT_NEAR(mean.shared_reach, 0.2, 1e-12);
  EXPECT_NEAR(mean.own_reach, 0.03, 1e-12);
  const Estimate sum = weighted_sum(std::vector{Estimate{10, 0.2, 0}, Estimate{10, 0, 0}}, std::vector{1.0, 3.0});
  EXPECT_EQ(sum.value, 40);
  EXPECT_NEAR(sum.shared_reach, 0.05, 1e-12);
}

TEST(Host, NamesThreadsThatShareCoresForAWholeRun) {
  const auto printed_with = [](double crowding) {
    CaseResult result = sampled("add/n:1/fp32/eigen", std::vector<double>(10, 100));
    for (Round& round : result.rounds) {
      for (Sample& sample : round.samples) sample.lone_probe = sample.arithmetic_probe.value_or(0) / crowding;
    }
    return printed(result_of({result}));
  };
  EXPECT_TRUE(says(printed_with(2.5), "shared cores. On whole cores it may be 2.5 times as fast"));
  EXPECT_FALSE(says(printed_with(2.5), "busy"));
  EXPECT_FALSE(says(printed_with(1.3), "shared cores"));
}

TEST(Host, IsCrowdedOnlyWhereNoSampleHadWholeCores) {
  const auto crowding = [](int quiet_samples) {
    std::vector<double> samples(20, 200);
    std::fill_n(samples.begin(), quiet_samples, 100);
    CaseResult result = sampled("add/n:1/fp32/eigen", samples);
    // Neighbours slow the lone thread too, nearly always.
    for (Sample& sample : result.rounds[0].samples) sample.lone_probe = 180;
    result.rounds[0].samples.back().lone_probe = 100;
    const HostState host = host_state({&result, 1}).value_or(HostState{});
    EXPECT_EQ(estimate(result, real_time).value, 100 * host.crowding.value_or(0));
    return host.crowding;
  };
  EXPECT_EQ(crowding(0), 2);
  EXPECT_EQ(crowding(3), 1);
}

TEST(Host, TakesOneLineOfTheAnswer) {
  CaseResult result = sampled("add/n:1/fp32/eigen", {200, 200, 200, 200, 200, 300, 300, 300, 300, 300});
  const std::string busy = printed(result_of({result}));
  for (Sample& sample : result.rounds[0].samples) sample.lone_probe = 100;
  const std::string crowded = printed(result_of({result}));
  EXPECT_TRUE(says(busy, "was busy") && says(crowded, "shared cores"));
  EXPECT_EQ(std::ranges::count(crowded, '\n'), std::ranges::count(busy, '\n'));
}

TEST(Host, IsBusyWhereItsProbesVary) {
  const std::string text = printed(result_of({sampled("add/n:1/fp32/eigen", {100, 100, 150, 150, 150})}));
  EXPECT_TRUE(says(text, "The host was busy, which widens the ranges: arithmetic was often 50% slower")) << text;
}

TEST(Speedup, IsOverTheFastestCpuPathInTheSamePrecision) {
  const std::vector cases{timed("gemm/m:1/fp32/eigen", {900, 1300, 1000}),
                          timed("gemm/m:1/fp32/onednn", {800}),
                          timed("gemm/m:1/bf16/onednn", {200}),
                          on_gpu("gemm/m:1/fp32/cuda", 100, 400),
                          on_gpu("gemm/m:1/fp16/cuda", 50, 400),
                          on_gpu("gemm/m:1/bf16/cuda", 50, 400),
                          on_gpu("gemm/m:2/fp32/cuda", 1, 1)};
  const std::vector<Summary> rows = summarise(cases);
  const auto told = [](const std::optional<Speedup>& found) {
    return found ? std::tuple(found->resident.value, found->with_copies.value, found->cpu->backend, found->against_fp32)
                 : std::tuple(0.0, 0.0, std::string(), false);
  };
  EXPECT_EQ(told(rows[3].over_best_cpu), std::tuple(8.0, 2.0, "onednn", false));
  EXPECT_EQ(told(rows[3].over_own_cpu), std::tuple(10.0, 2.5, "eigen", false));
  EXPECT_EQ(told(rows[4].over_best_cpu), std::tuple(16.0, 2.0, "onednn", true));
  EXPECT_EQ(told(rows[5].over_best_cpu), std::tuple(4.0, 0.5, "onednn", false));
  EXPECT_EQ(told(rows[5].over_own_cpu), std::tuple(20.0, 2.5, "eigen", true));
  EXPECT_FALSE(rows[6].over_best_cpu);
}

TEST(Speedup, IsNeverGreaterWithCopies) {
  const std::vector cases{timed("add/n:1/fp32/eigen", {1000}), on_gpu("add/n:1/fp32/cuda", 100, 90)};
  EXPECT_EQ(summarise(cases)[1].over_best_cpu.value_or(Speedup{}).with_copies.value, 10);
}

TEST(Answer, SaysHowMuchFasterWhereTheCpuWinsAndWhatCopiesCost) {
  const std::string text =
      printed(result_of({steady("add/n:1/fp32/eigen", 100), on_gpu("add/n:1/fp32/cuda", 400, 800),
                         steady("add/n:2/fp32/eigen", 6400), on_gpu("add/n:2/fp32/cudnn", 200, 6400),
                         on_gpu("add/n:2/fp32/cuda", 100, 6400), on_gpu("add/n:2/fp16/cuda", 64, 100)}));
  for (const char* words : {"In fp32 the GPU is 4.0x (", "(geometric mean of 2, from 0.25x to 64x).",
                            "* Against the CPU in fp32, it is 100x (", "fp32 gives 0.35x (", "by up to 64x.",
                            "The CPU wins 1 (add 1 fp32). With copies it wins 1, ties 1.", "2 fp16*"})
    EXPECT_TRUE(says(text, words)) << words << "\n" << text;
}

TEST(Answer, TheLstmsFitFiftyLinesOfAHundredColumns) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  const auto between = [&](double least, double most) {
    return least * std::pow(most / least, std::uniform_real_distribution()(random));
  };
  for (int trial = 0; trial < 20; ++trial) {
    Result result = result_on("Intel(R) Xeon(R) Processor", "NVIDIA H100 80GB HBM3", {});
    result.context.machine.cpu.generation = "family 6 model 143";
    result.context.machine.cpu.caches = {{"Unified", 3, 105 << 20}};
    double cpu = 0;
    for (const Problem& problem : suite_problems(Suite::standard)) {
      if (!problem.name().starts_with("lstm")) continue;
      if (problem.precision == Precision::fp32) {
        cpu = between(2e4, 2e8);
        result.cases.push_back(sampled(problem.name() + "/onednn", {cpu, cpu, 1.1 * cpu, 1.4 * cpu, 1.5 * cpu}));
        result.cases.push_back(steady(problem.name() + "/eigen", cpu * 1.1));
      }
      const double call = cpu / between(0.7, 500);
      result.cases.push_back(on_gpu(problem.name() + "/cublas", call, call * between(1, 3)));
    }
    const std::string text = printed(result);
    EXPECT_TRUE(says(text, "The host was busy"));
    EXPECT_LE(std::ranges::count(text, '\n'), 50) << text;
    for (const std::string& line : split(text, "\n")) EXPECT_LE(line.size(), 100U) << line;
  }
}

TEST(Roof, OfDataInACacheIsThatCaches) {
  Result result = result_of({timed("add/n:1/fp32/eigen", {20})});  // 10,000 bytes: 500 GB/s.
  result.cases[0].flops = 1;
  Roofs& roofs = result.context.roofs["cpu"] = {100, {{"fp32", 1000}}};
  const auto share = [&] {
    const RoofShare found = roof_share(summarise(result.cases)[0], result.context).value_or(RoofShare{"none"});
    return std::pair(found.bound, std::round(100 * found.share));
  };
  using Share = std::pair<std::string_view, double>;
  EXPECT_EQ(share(), Share("none", 0));
  roofs.caches = {{20'000, 1000}};
  EXPECT_EQ(share(), Share("cache", 50));
  roofs.caches = {{5'000, 2000}, {9'500, 900}};  // 2.5 ns, 5 ns, and 5 ns from memory.
  EXPECT_EQ(share(), Share("cache", 63));
  roofs.caches = {{20'000, 450}};
  EXPECT_EQ(share(), Share("cache", 100));
}

TEST(Marks, ThrottledNeedsALowerClock) {
  Result result = result_of({on_gpu("add/n:1/fp32/cuda", 100, 200)});
  result.context.machine.gpu = GpuFacts{.max_clock_mhz = 1980};
  result.cases[0].rounds[0].conditions = {1980, {"power cap"}};
  EXPECT_FALSE(says(printed(result, true), "throttled"));
  result.cases[0].rounds[0].conditions.clock_mhz = 1700;
  EXPECT_TRUE(says(printed(result, true), "[throttled]"));
}

TEST(Cpu, GenerationsWithOneModelNameStayApart) {
  const auto xeon = [](const std::string& generation, Index mebibytes) {
    return Machine{{.model = "Intel(R) Xeon(R) Processor",
                    .threads = 16,
                    .caches = {{"Unified", 3, mebibytes << 20}},
                    .generation = generation}};
  };
  EXPECT_EQ(cpu_description(xeon("family 6 model 143", 105)),
            "Intel Xeon (family 6 model 143, 105 MiB cache), 16 threads");
  EXPECT_FALSE(same_cpu(xeon("family 6 model 143", 105), xeon("family 6 model 207", 105)));
  EXPECT_FALSE(same_cpu(xeon("", 105), xeon("family 6 model 207", 300)));
  EXPECT_TRUE(same_cpu(xeon("", 105), xeon("family 6 model 143", 105)));
}

}  // namespace
}  // namespace bench
