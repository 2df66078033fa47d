#include "bench/analysis/learning.hpp"

#include "bench/analysis/baselines.hpp"
#include "bench/analysis/verdicts.hpp"
#include "bench/import/read_result.hpp"
#include "bench/records/result_file.hpp"
#include "tests/unit/results.hpp"
#include "tests/unit/support.hpp"

namespace bench {
namespace {

/// "a" takes this long, and "b" is always the same.
Result day_with(double time, std::size_t day) {
  Result result = result_of({steady("a/cuda", time), steady("b/cuda", 100)});
  result.context.date = "2026-01-" + std::to_string(10 + day);
  return result;
}

Result taught_by(const std::vector<double>& times) {
  Result baseline = day_with(100, 0);
  std::vector<StoredResult> nights;
  nights.reserve(times.size());
  for (const double time : times) nights.push_back({"", day_with(time, nights.size() + 1)});
  learn_days(baseline, nights, Thresholds());
  return parse_result(to_json_text(baseline));
}

std::size_t alarms(const Result& baseline, double a, double b) {
  return compare(baseline, result_of({steady("a/cuda", a), steady("b/cuda", b)}), Thresholds()).count(Verdict::slower);
}

TEST(Learning, WidensOnlyTheCaseThatWanders) {
  const Result baseline = taught_by({107, 99, 104, 100});
  EXPECT_EQ(alarms(day_with(100, 0), 108, 100), 1U);
  EXPECT_EQ(alarms(baseline, 108, 100), 0U);
  EXPECT_EQ(alarms(baseline, 100, 106), 1U);
  EXPECT_EQ(alarms(baseline, 120, 100), 1U);
}

TEST(Learning, NeverTakesARegressionForNoise) {
  for (const std::vector<double>& times : {std::vector<double>{100, 108, 108}, {108, 108, 108, 100}, {150, 100}}) {
    const Result baseline = taught_by(times);
    EXPECT_EQ(baseline.cases[0].days.size(), 1U);
    EXPECT_EQ(alarms(baseline, 108, 100), 1U);
  }
}

TEST(Learning, TakesEachDayOnceAndOnlyWithTheSameSetup) {
  Result baseline = day_with(100, 0);
  std::vector<StoredResult> nights{{"", day_with(100, 0)},
                                   {"", day_with(101, 1)},
                                   {"", with_power_limit(day_with(102, 2), 350)},
                                   {"", day_with(103, 3)}};
  nights.back().result.context.settings.launch_cost = "fresh";
  EXPECT_EQ(learn_days(baseline, nights, Thresholds()).taught, 1U);
  EXPECT_EQ(learn_days(baseline, nights, Thresholds()).taught, 0U);
  ASSERT_EQ(baseline.cases[0].days.size(), 1U);
  EXPECT_NEAR(baseline.cases[0].days[0].real_time, 1.01, 1e-9);
}

TEST(Learning, GoesOnThroughFurtherSaves) {
  const Result twice = updated_baseline(day_with(107, 0), day_with(100, 1));
  EXPECT_EQ(alarms(twice, 108, 100), 0U);
  Result improved = day_with(100, 1);
  improved.context.commit = "faster";
  EXPECT_EQ(alarms(updated_baseline(day_with(107, 0), improved), 108, 100), 1U);
  improved.cases[0] = steady("a/cuda", 50);
  const Result halved = updated_baseline(twice, improved);
  EXPECT_EQ(alarms(halved, 52.7, 100), 0U);
  EXPECT_EQ(alarms(halved, 60, 100), 1U);
}

Result on_card(const std::string& id, Result result) {
  result.context.machine.gpu = GpuFacts{.name = "GPU", .id = id};
  return result;
}

/// Card "y" is always 6% slower at "a" than the baseline's card "x", and seldom runs.
Result taught_by_two_cards() {
  Result baseline = on_card("x", day_with(100, 0));
  std::vector<StoredResult> nights{{"", on_card("y", day_with(106, 1))}};
  for (std::size_t day = 2; day < 30; ++day) nights.push_back({"", on_card("x", day_with(100, day))});
  learn_days(baseline, nights, Thresholds());
  return parse_result(to_json_text(baseline));
}

Judgement judged_on(const Result& baseline, const std::string& card, double time) {
  const std::vector<Judgement> cases = compare(baseline, on_card(card, day_with(time, 40)), Thresholds()).cases;
  return *std::ranges::find(cases, "a/cuda", &Judgement::name);
}

TEST(Learning, HoldsAKnownCardAgainstItsOwnDays) {
  const Result baseline = taught_by_two_cards();
  EXPECT_EQ(judged_on(baseline, "y", 106).verdict, Verdict::inconclusive);
  EXPECT_EQ(judged_on(baseline, "y", 106 * 1.05).verdict, Verdict::slower);
  EXPECT_EQ(judged_on(baseline, "x", 105.5).verdict, Verdict::slower);
  // A further save on another card keeps the first card's day as that card's.
  const Result moved = updated_baseline(on_card("y", day_with(106, 0)), on_card("x", day_with(100, 1)));
  EXPECT_EQ(judged_on(moved, "y", 106).verdict, Verdict::inconclusive);
  EXPECT_EQ(judged_on(moved, "x", 106).verdict, Verdict::slower);
}

TEST(Learning, NamesAnotherCardAndExcusesNothingForIt) {
  using Notes = std::vector<std::string>;
  const Result baseline = on_card("x", day_with(100, 0));
  EXPECT_EQ(judged_on(baseline, "z", 106).verdict, Verdict::slower);
  EXPECT_EQ(judged_on(baseline, "z", 106).notes,
            Notes{"another card of this model (x -> z), which can explain this much: --against an older build would "
                  "settle it"});
  EXPECT_EQ(judged_on(baseline, "z", 120).notes, Notes{"another card of this model (x -> z)"});
  EXPECT_EQ(judged_on(baseline, "x", 106).notes, Notes{});
}

TEST(Learning, QuietDaysVouchForNoNewHostsLaunches) {
  const auto verdict = [](const std::string& card, double call) {
    const auto run = [](const std::string& id, double call_time) {
      CaseResult entry = steady("a/cuda", 660e3);
      for (Round& round : entry.rounds) round.copy_time = round.call_time = call_time;
      entry.days.assign(30, {.call_time = 1, .copy_time = 1});
      return on_card(id, result_of({entry}));
    };
    return compare(run("x", 900e3), run(card, 900e3 * call), Thresholds()).cases.at(0).verdict;
  };
  EXPECT_EQ(verdict("x", 1.27), Verdict::slower);
  EXPECT_EQ(verdict("y", 1.27), Verdict::same);
  EXPECT_EQ(verdict("y", 1.6), Verdict::slower);
}

/// On a card whose memory needs 10 us for 32 MB, and whose L2 holds 50 MB.
Verdict verdict_at(double megabytes, double microseconds, double ratio, const std::optional<std::string>& card) {
  const auto run = [&](double time, const std::optional<std::string>& id) {
    Result result = day_with(1000 * time, 0);
    result.cases[0].bytes = 1e6 * megabytes;
    result.context.machine.gpu =
        GpuFacts{.name = "GPU", .l2_bytes = 50'000'000, .memory_bus_bits = 5120, .memory_clock_mhz = 2500, .id = id};
    return result;
  };
  const auto cases = compare(run(microseconds, "x"), run(microseconds * ratio, card), Thresholds()).cases;
  return std::ranges::find(cases, "a/cuda", &Judgement::name)->verdict;
}

TEST(Learning, ACaseAtTheCachesEdgeMayFallToTheMemorysSpeedOnANewCard) {
  EXPECT_EQ(verdict_at(32, 6.5, 1.2, "y"), Verdict::inconclusive);
  EXPECT_EQ(verdict_at(32, 6.5, 1.6, "y"), Verdict::slower);
  EXPECT_EQ(verdict_at(32, 6.5, 1.06, "x"), Verdict::slower);
  EXPECT_EQ(verdict_at(32, 6.5, 1.06, std::nullopt), Verdict::slower);
  EXPECT_EQ(verdict_at(24, 5, 1.06, "y"), Verdict::slower);
  EXPECT_EQ(verdict_at(32, 11, 1.06, "y"), Verdict::slower);
}

std::size_t alarms_in_a_whole_suite(const std::vector<double>& days, double time) {
  Result baseline = day_with(100, 0);
  for (const double ratio : days) baseline.cases[0].days.push_back({.real_time = ratio});
  Result night = day_with(time, 1);
  for (int i = 0; i < 275; ++i) {
    baseline.cases.push_back(steady(std::to_string(i) + "/cuda", 100));
    night.cases.push_back(baseline.cases.back());
  }
  return compare(baseline, night, Thresholds()).count(Verdict::slower);
}

TEST(Learning, SlowCardsHideNoTenthOnANewOne) {
  const std::vector<double> half_are_slow{1.0, 1.065, 1.065, 1.0, 1.065, 1.0, 1.065};
  EXPECT_EQ(alarms_in_a_whole_suite({1.0, 0.99, 1.05, 1.05, 1.0}, 110), 1U);
  EXPECT_EQ(alarms_in_a_whole_suite(half_are_slow, 109), 1U);
  EXPECT_EQ(alarms_in_a_whole_suite(half_are_slow, 107), 0U);
}

TEST(Learning, ABaselineFromASlowCardHidesNoTenthOnAFastOne) {
  const std::vector<double> half_are_fast{0.947, 1.005, 0.958, 1.0, 0.947, 0.958, 1.0};
  EXPECT_EQ(alarms_in_a_whole_suite(half_are_fast, 94.7 * 1.1), 1U);
  EXPECT_EQ(alarms_in_a_whole_suite(half_are_fast, 101), 0U);

  Result baseline = on_card("x", day_with(100, 0));
  learn_days(baseline, std::vector<StoredResult>{{"", on_card("y", day_with(94, 1))}}, Thresholds());
  EXPECT_EQ(judged_on(baseline, "y", 94 * 1.1).verdict, Verdict::slower);
  EXPECT_EQ(judged_on(baseline, "x", 94 * 1.1).verdict, Verdict::same);
  // The faster day may have been of faster code, so the baseline's own time is never blamed.
  EXPECT_EQ(judged_on(baseline, "y", 100.5).verdict, Verdict::same);
}

TEST(Learning, OneRoundAgainstOneAlarmsOnlyForAGrossChange) {
  const auto verdict = [](const char* name, double time) {
    return compare(result_of({timed(name, {100})}), result_of({timed(name, {time})}), Thresholds()).cases[0].verdict;
  };
  EXPECT_EQ(verdict("a/cuda", 120), Verdict::inconclusive);
  EXPECT_EQ(verdict("a/cuda", 150), Verdict::slower);
  EXPECT_EQ(verdict("a/eigen", 160), Verdict::inconclusive);
  EXPECT_EQ(verdict("a/eigen", 200), Verdict::slower);
}

}  // namespace
}  // namespace bench
