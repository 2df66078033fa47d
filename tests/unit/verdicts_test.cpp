#include "bench/analysis/verdicts.hpp"

#include "bench/analysis/baselines.hpp"
#include "bench/analysis/interval.hpp"
#include "bench/records/hardware.hpp"
#include "tests/unit/results.hpp"
#include "tests/unit/support.hpp"

namespace bench {
namespace {

using Verdicts = std::map<std::string, std::string>;
using Texts = std::vector<std::string>;

Verdicts verdicts_of(const Result& old, const Result& now, const Thresholds& thresholds = Thresholds()) {
  Verdicts verdicts;
  for (const Judgement& each : compare(old, now, thresholds).cases) verdicts[each.name] = to_string(each.verdict);
  return verdicts;
}

TEST(Student, MatchesTheTables) {
  EXPECT_NEAR(student_quantile(0.025, 1), 12.706, 1e-3);
  EXPECT_NEAR(student_quantile(0.025, 4), 2.776, 1e-3);
  EXPECT_NEAR(student_quantile(0.0005, 9), 4.781, 1e-3);
  EXPECT_NEAR(student_quantile(0.005, 120), 2.617, 1e-3);
}

TEST(Verdicts, CoverEveryFateOfACase) {
  const Result old = result_of({steady("a/cuda", 100), steady("b/cuda", 100), steady("c/cuda", 100),
                                timed("d/cuda", {70, 100, 140}), steady("e/cuda", 1), steady("f/cuda", 1),
                                steady("g/cuda", 1), steady("h/cuda", 1), untimed("j/cuda", Status::skipped)});
  const Result now =
      result_of({steady("a/cuda", 104), steady("b/cuda", 110), steady("c/cuda", 90), timed("d/cuda", {80, 110, 150}),
                 untimed("e/cuda", Status::wrong), untimed("f/cuda", Status::failed),
                 untimed("g/cuda", Status::skipped), steady("i/cuda", 1), untimed("j/cuda", Status::skipped)});
  EXPECT_EQ(verdicts_of(old, now), (Verdicts{{"a/cuda", "same"},
                                             {"b/cuda", "slower"},
                                             {"c/cuda", "faster"},
                                             {"d/cuda", "inconclusive"},
                                             {"e/cuda", "wrong"},
                                             {"f/cuda", "failed"},
                                             {"g/cuda", "missing"},
                                             {"h/cuda", "missing"},
                                             {"i/cuda", "new"}}));
  EXPECT_EQ(compare(old, now, Thresholds()).cases.front().name, "e/cuda");
  EXPECT_EQ(verdicts_of(old, now, Thresholds(0.02)).at("a/cuda"), "slower");
}

TEST(Verdicts, SeeATenthBehindRoundsThatDifferByAFewPercent) {
  const auto run = [](double factor) {
    std::vector<double> times{285, 283, 287, 282, 282, 297, 297, 305, 292};
    for (double& time : times) time *= factor;
    std::vector<CaseResult> cases{timed("noisy/cuda", times)};
    for (int i = 0; i < 276; ++i) cases.push_back(steady(std::to_string(i) + "/cuda", 100));
    return result_of(cases);
  };
  EXPECT_EQ(verdicts_of(run(1), run(1.1)).at("noisy/cuda"), "slower");
  EXPECT_EQ(verdicts_of(run(1), run(1.055)).at("noisy/cuda"), "inconclusive");
}

TEST(Verdicts, MatchEachDeviceApart) {
  const std::vector<CaseResult> cases{steady("a/eigen", 1), steady("a/cuda", 1)};
  const auto against = [&](const Result& now) { return verdicts_of(result_of(cases), now); };
  const Verdicts only_gpu{{"a/eigen", "not comparable"}, {"a/cuda", "same"}};
  EXPECT_EQ(against(result_on("other", "GPU", cases)), only_gpu);
  EXPECT_EQ(against(result_on("CPU", "other", cases)), (Verdicts{{"a/eigen", "same"}, {"a/cuda", "not comparable"}}));
  EXPECT_EQ(against(result_on("CPU", "", {cases[0]})), (Verdicts{{"a/eigen", "same"}, {"a/cuda", "missing"}}));
  Result changed = result_of(cases);
  changed.context.settings.threads = 1;
  EXPECT_EQ(against(changed), only_gpu);
  changed.context.settings.cache = "cold";
  EXPECT_EQ(against(changed).at("a/cuda"), "not comparable");
  changed = result_of(cases);
  changed.context.machine.gpu = GpuFacts{.name = "GPU", .memory_bytes = Index{40} << 30, .power_limit_watts = 700};
  EXPECT_EQ(against(changed).at("a/cuda"), "not comparable");
}

TEST(Verdicts, BlameTheMachineOnlyAsFarAsItsCalibrationDrifted) {
  const auto run = [](double time, double calibration) {
    CaseResult entry = steady("a/eigen", time);
    for (Round& round : entry.rounds) round.calibration_time = calibration;
    return result_of({entry});
  };
  EXPECT_EQ(verdicts_of(run(100, 10), run(130, 10)).at("a/eigen"), "slower");
  EXPECT_EQ(verdicts_of(run(100, 10), run(130, 13)).at("a/eigen"), "inconclusive");
  EXPECT_EQ(verdicts_of(run(100, 10), run(200, 13)).at("a/eigen"), "slower");
  EXPECT_EQ(compare(run(100, 10), run(130, 13), Thresholds()).notes,
            Texts{"machine drift: the CPU's fixed calibration load took +30%"});
}

TEST(Verdicts, HoldAMemoryBoundCaseAgainstTheMemorysDrift) {
  const auto run = [](double time, std::optional<double> read) {
    CaseResult entry = steady("a/eigen", time);
    for (Round& round : entry.rounds) {
      round.calibration_time = 10;
      round.read_time = read;
    }
    return result_of({entry});
  };
  EXPECT_EQ(verdicts_of(run(100, 50), run(130, 50)).at("a/eigen"), "slower");
  EXPECT_EQ(verdicts_of(run(100, 50), run(130, 66)).at("a/eigen"), "inconclusive");
  EXPECT_EQ(verdicts_of(run(100, 50), run(210, 110)).at("a/eigen"), "inconclusive");
  EXPECT_EQ(verdicts_of(run(100, 50), run(210, 66)).at("a/eigen"), "slower");
  EXPECT_EQ(verdicts_of(run(100, std::nullopt), run(130, 66)).at("a/eigen"), "slower");
  EXPECT_EQ(compare(run(100, 50), run(130, 66), Thresholds()).cases[0].notes,
            Texts{"machine drift: only reading the case's tensors took +32%"});
}

TEST(Verdicts, JudgeACopyOverTheLinkByItsFastestRound) {
  const auto verdict = [](const std::string& direction, const std::vector<double>& times) {
    const std::string name = "copy/n:1/direction:" + direction + "/fp32/cuda";
    Result old = result_of({timed(name, {84, 85, 84, 85, 84, 85, 84, 85, 84})});
    old.cases[0].days.resize(30);
    return verdicts_of(old, result_of({timed(name, times)})).at(name);
  };
  const std::vector<double> busy_host{100, 101, 100, 101, 85, 100, 101, 100, 101};
  EXPECT_EQ(verdict("h2d", busy_host), "same");
  EXPECT_EQ(verdict("d2h", busy_host), "same");
  EXPECT_EQ(verdict("d2d", busy_host), "slower");
  EXPECT_EQ(verdict("h2d", {100, 101, 100, 101, 100, 100, 101, 100, 101}), "slower");
}

/// Nine rounds, each of whose three times is a whole copy.
CaseResult copy_over_the_link(const std::string& memory, double fastest, double others) {
  CaseResult entry = timed("copy/n:1/direction:d2h" + memory + "/fp32/cuda", std::vector(9, 1e6 * others));
  entry.rounds[4] = Round{1e6 * fastest, 1e6 * fastest};
  for (Round& round : entry.rounds) round.copy_time = round.call_time;
  return entry;
}

TEST(Verdicts, BlameNoCallOfACopyForABusyLink) {
  const auto verdict = [](const std::string& memory, double fastest, double others, double call = 1) {
    CaseResult now = copy_over_the_link(memory, fastest, others);
    for (Round& round : now.rounds) round.copy_time = round.call_time *= call;
    return verdicts_of(result_of({copy_over_the_link(memory, 1, 1)}), result_of({now})).at(now.name);
  };
  EXPECT_EQ(verdict("", 1, 1.5), "same");
  EXPECT_EQ(verdict("", 1, 3), "slower");
  EXPECT_EQ(verdict("", 1, 1, 2), "slower");
  EXPECT_EQ(verdict("/memory:pageable", 1.5, 3), "inconclusive");
  EXPECT_EQ(verdict("/memory:pageable", 1.5, 4), "slower");
  EXPECT_EQ(verdict("/memory:pageable", 1, 1, 3), "slower");
}

TEST(Verdicts, BlameACallsCopiesOnlyIfTheFastestRoundAgrees) {
  const auto run = [](double fastest, double others) {
    CaseResult entry = timed("a/cuda", std::vector(9, 1e4));
    for (Round& round : entry.rounds) round.copy_time = 1e6 * others;
    entry.rounds[4].copy_time = 1e6 * fastest;
    return result_of({entry});
  };
  EXPECT_EQ(verdicts_of(run(1, 1), run(1.1, 2)).at("a/cuda"), "same");
  EXPECT_EQ(verdicts_of(run(1, 1), run(1.9, 2)).at("a/cuda"), "slower");
}

TEST(Verdicts, AllowForAnotherHostsLinkUntilTheDaysAreKnown) {
  const auto verdict = [](const std::string& memory, double ratio, std::size_t quiet_days) {
    const std::string name = "copy/n:1/direction:h2d" + memory + "/fp32/cuda";
    Result old = result_of({steady(name, 100)});
    old.cases[0].days.resize(quiet_days);
    return verdicts_of(old, result_of({steady(name, 100 * ratio)})).at(name);
  };
  EXPECT_EQ(verdict("", 1.25, 0), "inconclusive");
  EXPECT_EQ(verdict("", 1.25, 30), "slower");
  EXPECT_EQ(verdict("", 2, 0), "slower");  // As when the link has lost half of its lanes.
  EXPECT_EQ(verdict("/memory:pageable", 2, 0), "inconclusive");
  EXPECT_EQ(verdict("/memory:pageable", 2, 30), "slower");
  EXPECT_EQ(verdict("/memory:pageable", 2.6, 0), "slower");
}

TEST(Verdicts, BlameACallsSlowRoundsOnlyBeyondALaunchsJitter) {
  const auto run = [](const std::vector<double>& calls) {
    CaseResult entry = timed("a/cuda", std::vector<double>(calls.size(), 100));
    for (std::size_t i = 0; i < calls.size(); ++i) entry.rounds[i].call_time = calls[i];
    return result_of({entry});
  };
  const Result old = run({500, 500, 500, 500, 500});
  EXPECT_EQ(verdicts_of(old, run({500, 2400, 500, 2400, 500})).at("a/cuda"), "same");
  EXPECT_EQ(verdicts_of(old, run({500, 2600, 500, 2600, 500})).at("a/cuda"), "slower");
}

TEST(Verdicts, TakeNoFasterKernelForGrowthOfItsCall) {
  const auto run = [](double device, double call) {
    CaseResult entry = timed("a/cuda", std::vector<double>(5, device));
    for (Round& round : entry.rounds) round.copy_time = round.call_time = call;
    return result_of({entry});
  };
  EXPECT_EQ(verdicts_of(run(48e3, 35), run(40e3, 140)).at("a/cuda"), "faster");
  EXPECT_EQ(verdicts_of(run(48e3, 55e3), run(40e3, 200e3)).at("a/cuda"), "slower");
}

TEST(Verdicts, HoldAnotherCacheOrLaunchCostOnlyAgainstTheirDevice) {
  const auto compared = [](const char* name) {
    Result old = result_of({steady(name, 1)});
    Result now = old;
    old.context.machine.cpu.caches = {{.level = 3, .size = 105 << 20}, {.level = 2, .size = 2 << 20}};
    now.context.machine.cpu.caches = {{.level = 2, .size = 2 << 20}, {.level = 3, .size = 300 << 20}};
    old.context.settings.launch_cost = "fresh";
    return std::pair(why_not_comparable(old.context, now.context, old.cases[0].on_gpu()),
                     compare(old, now, Thresholds()).notes);
  };
  EXPECT_EQ(compared("a/eigen").first,
            "the CPU differs: CPU (105 MiB cache), 4 threads before, CPU (300 MiB cache), 4 threads now");
  EXPECT_EQ(compared("a/cuda").first, "");
  EXPECT_EQ(compared("a/cuda").second, Texts{"--launch-cost fresh -> settled"});
}

TEST(Verdicts, AllowForOneProcessAndStillFailADoubling) {
  const auto foreign = [](const std::vector<double>& times) {
    return Result{{.origin = "foreign"}, {timed("a", times)}};
  };
  EXPECT_EQ(verdicts_of(foreign({100, 100, 100}), foreign({115, 115, 115})).at("a"), "inconclusive");
  EXPECT_EQ(verdicts_of(foreign({100}), foreign({200})).at("a"), "slower");
  EXPECT_EQ(verdicts_of(foreign({80, 120}), foreign({160, 240})).at("a"), "slower");
}

TEST(Thresholds, TakeTheLastRuleThatMatches) {
  for (const char* text :
       {"pattern,percent\ngemm|conv,2.5\nfp16,ignore\n", "gemm|conv,2.5%\r\n\r\n# noisy\r\nFP16, Ignore\r\n",
        "Our limits;\n Pattern ; Percent\ngemm|conv;2,5\nfp16;IGNORE"}) {
    Thresholds thresholds;
    thresholds.add_rules(text);
    EXPECT_EQ(thresholds.of("conv/fp32"), 0.025) << text;
    EXPECT_EQ(thresholds.of("conv/fp16"), std::nullopt) << text;
    EXPECT_EQ(thresholds.of("add/fp32"), 0.05) << text;
  }
  EXPECT_TRUE(refuses([] { Thresholds().add_rules("a,1\nb,lots\n"); }, "line 2: 'lots' is not a percentage"));
  EXPECT_TRUE(refuses([] { Thresholds().add_rules("a(,1\n"); }, "line 1: the pattern 'a('"));
}

TEST(Thresholds, IgnoreTimesButNotWrongOutputs) {
  Thresholds thresholds;
  thresholds.add_rules("cuda,ignore");
  EXPECT_EQ(verdicts_of(result_of({steady("a/cuda", 1), steady("b/cuda", 1)}),
                        result_of({steady("a/cuda", 9), untimed("b/cuda", Status::wrong)}), thresholds),
            (Verdicts{{"a/cuda", "not comparable"}, {"b/cuda", "wrong"}}));
}

TEST(Baselines, AreFoundByHardwareAndMayComeFromTwoFiles) {
  const std::vector<StoredResult> stored{{"one", result_on("A", "X", {steady("a/eigen", 1), steady("a/cuda", 2)})},
                                         {"two", result_on("B", "Y", {steady("a/eigen", 3), steady("a/cuda", 4)})}};
  const auto found = [&](const char* cpu, const char* gpu) {
    return fitting_baseline(stored, result_on(cpu, gpu, {}).context.machine).value_or(StoredResult{"none"});
  };
  EXPECT_EQ(found("B", "Y").path, "two");
  EXPECT_EQ(found("C", "X").path, "one");
  EXPECT_EQ(found("C", "Z").path, "none");
  EXPECT_EQ(verdicts_of(found("B", "X").result, result_on("B", "X", {steady("a/eigen", 3), steady("a/cuda", 2)})),
            (Verdicts{{"a/eigen", "same"}, {"a/cuda", "same"}}));
}

TEST(Baselines, KeepTheOtherCasesWithTheirSoftware) {
  const Result earlier = result_of({steady("a/cuda", 1), steady("b/cuda", 2), steady("c/cuda", 3)});
  Result fresh = result_of({steady("b/cuda", 5), untimed("c/cuda", Status::skipped), steady("d/cuda", 6)});
  fresh.context.commit = "def";
  const Result updated = updated_baseline(earlier, fresh);
  std::vector<double> times;
  times.reserve(updated.cases.size());
  for (const CaseResult& entry : updated.cases) times.push_back(typical_time(entry));
  EXPECT_EQ(times, (std::vector<double>{1, 5, 3, 6}));
  EXPECT_EQ(updated.cases[0].software, software_of(earlier.context));
  EXPECT_EQ(updated.cases[1].software, std::nullopt);
  fresh.context.settings.cache = "cold";
  EXPECT_TRUE(refuses([&] { updated_baseline(earlier, fresh); }, "--cache differs"));
}

}  // namespace
}  // namespace bench
