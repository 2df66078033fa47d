// Changes that leave a case's median device time alone, or that a comparison might pass over.
#include <fmt/format.h>

#include "bench/analysis/baselines.hpp"
#include "bench/analysis/fleet.hpp"
#include "bench/analysis/losses.hpp"
#include "bench/analysis/nodes.hpp"
#include "bench/gate/suspects.hpp"
#include "bench/report/fleet_report.hpp"
#include "bench/report/output.hpp"
#include "tests/unit/results.hpp"
#include "tests/unit/support.hpp"

namespace bench {
namespace {

using Texts = std::vector<std::string>;

/// Nine steady rounds, in microseconds.
CaseResult gpu_case(double device, double call, double copy) {
  CaseResult entry = timed("a/cuda", {});
  for (int i = 0; i < 9; ++i) {
    const double scale = 1000 + i;
    entry.rounds.push_back(
        {.real_time = device * scale, .call_time = call * scale, .copy_time = copy * scale, .relative_error = 1e-7});
  }
  return entry;
}

Judgement judged(const CaseResult& old, const CaseResult& now) {
  return compare(result_of({old}), result_of({now}), Thresholds()).cases.at(0);
}

TEST(BlindSpots, AnotherOrAnUnknownPowerLimitIsComparedAndNamed) {
  const Result old = result_of({steady("a/cuda", 1)});
  for (const auto& [watts, note] : {std::pair{std::optional(350.0), "power limit 700 W -> 350 W"},
                                    {std::nullopt, "power limit 700 W -> unknown"}}) {
    const Result now = with_power_limit(result_of({steady("a/cuda", 3)}), watts);
    const Comparison comparison = compare(old, now, Thresholds());
    EXPECT_EQ(comparison.cases[0].verdict, Verdict::slower);
    EXPECT_EQ(comparison.cases[0].notes, Texts{note});
    EXPECT_EQ(comparison.notes, Texts{note});
    const std::vector<StoredResult> stored{{"capped", now}, {"full", old}};
    EXPECT_EQ(fitting_baseline(std::span(stored).last(1), now.context.machine).value_or(StoredResult{}).path, "full");
    EXPECT_EQ(fitting_baseline(stored, old.context.machine).value_or(StoredResult{}).path, "full");
  }
}

TEST(BlindSpots, CallsAndCopiesAreJudgedByTheirOwnNoise) {
  const CaseResult old = gpu_case(1000, 1010, 3000);
  const auto blame = [&](const CaseResult& now) {
    const Judgement each = judged(old, now);
    return std::tuple(each.verdict, each.call && each.call->is_slower, each.copy && each.copy->is_slower);
  };
  EXPECT_EQ(blame(gpu_case(1000, 1200, 3190)), std::tuple(Verdict::slower, true, false));
  EXPECT_EQ(blame(gpu_case(1000, 1010, 6000)), std::tuple(Verdict::slower, false, true));
  EXPECT_EQ(blame(gpu_case(1200, 1210, 3200)), std::tuple(Verdict::slower, false, false));
  EXPECT_EQ(blame(gpu_case(1000, 1010, 3500)), std::tuple(Verdict::same, false, false));
  // Most of a short call is the host's work, which moves from day to day.
  EXPECT_EQ(judged(gpu_case(3, 12, 30), gpu_case(3, 15, 36)).verdict, Verdict::same);
  EXPECT_EQ(judged(gpu_case(3, 12, 30), gpu_case(3, 24, 42)).verdict, Verdict::slower);
}

TEST(BlindSpots, ASlowerHostExcusesItsShareOfACall) {
  const auto probed = [](CaseResult entry, double probe) {
    for (Round& round : entry.rounds) round.samples = {{.call_time = round.call_time, .launch_probe = probe}};
    return entry;
  };
  const CaseResult old = probed(gpu_case(3, 12, 30), 50);
  EXPECT_EQ(judged(old, probed(gpu_case(3, 24, 42), 50)).verdict, Verdict::slower);
  EXPECT_EQ(judged(old, probed(gpu_case(3, 24, 42), 110)).verdict, Verdict::same);
  // Launches that hid behind the device's work come out on a slower host.
  const CaseResult hidden = probed(gpu_case(1000, 1280, 1500), 21);
  EXPECT_EQ(judged(hidden, probed(gpu_case(1000, 2200, 2420), 21)).verdict, Verdict::slower);
  EXPECT_EQ(judged(hidden, probed(gpu_case(1000, 2200, 2420), 29)).verdict, Verdict::same);
  EXPECT_EQ(judged(hidden, probed(gpu_case(1000, 4400, 4620), 29)).verdict, Verdict::slower);
  EXPECT_EQ(compare(result_of({old}), result_on("other", "GPU", {gpu_case(3, 24, 42)}), Thresholds()).cases[0].verdict,
            Verdict::same);
}

/// Three rounds, each with these samples. The probe on all threads takes `crowding` times as long as on one.
CaseResult cpu_case(const std::vector<double>& samples, double crowding = 1) {
  CaseResult entry = timed("a/eigen", std::vector(3, median(samples)));
  for (Round& round : entry.rounds) {
    round.calibration_time = 50 * crowding;
    for (const double time : samples)
      round.samples.push_back({.call_time = time, .arithmetic_probe = 50 * crowding, .lone_probe = 50});
  }
  return entry;
}

TEST(BlindSpots, ACpuCaseIsJudgedByItsQuietSamples) {
  const CaseResult old = cpu_case({100, 100, 100, 100, 100});
  EXPECT_EQ(judged(old, cpu_case({220, 100, 220, 220, 220})).verdict, Verdict::same);
  const Judgement slowed = judged(old, cpu_case({330, 150, 330, 330, 330}));
  EXPECT_EQ(slowed.verdict, Verdict::slower);
  EXPECT_NEAR(slowed.change.value_or(Change{}).new_time, 150, 1e-9);
}

TEST(BlindSpots, SharedCoresExcuseMuchButNotAll) {
  const auto compared = [](double old_crowding, double time) {
    return compare(result_of({cpu_case(std::vector(5, 100.0), old_crowding)}),
                   result_of({cpu_case(std::vector(5, time), 1.8)}), Thresholds());
  };
  EXPECT_EQ(compared(1, 480).cases.at(0).verdict, Verdict::inconclusive);
  EXPECT_TRUE(compared(1, 480).notes.back().starts_with("the CPU's threads shared cores in the new run"));
  EXPECT_EQ(compared(1, 1000).cases.at(0).verdict, Verdict::slower);
  EXPECT_EQ(compared(1.8, 150).cases.at(0).verdict, Verdict::slower);
}

TEST(BlindSpots, OneCasesCrowdedSamplesExcuseItAlone) {
  CaseResult calm = cpu_case(std::vector(20, 100.0));
  calm.name = "add/n:2/fp32/eigen";
  const auto verdict = [&](double crowding) {
    const Result old = result_of({cpu_case(std::vector(5, 100.0)), calm});
    const Result now = result_of({cpu_case(std::vector(5, 300.0), crowding), calm});
    return compare(old, now, Thresholds()).cases.at(0).verdict;
  };
  EXPECT_EQ(verdict(1.8), Verdict::inconclusive);
  EXPECT_EQ(verdict(1.2), Verdict::slower);
}

TEST(BlindSpots, AMuchLargerErrorIsReported) {
  const auto is_reported = [](double error) {
    CaseResult now = gpu_case(1, 2, 3);
    now.rounds.back().relative_error = error;
    return judged(gpu_case(1, 2, 3), now).less_exact.has_value();
  };
  EXPECT_FALSE(is_reported(3e-7));
  EXPECT_TRUE(is_reported(1e-6));
}

TEST(BlindSpots, FarSlowerRoundsCountIfTheyAreManyAndNew) {
  const std::vector<double> calm{100, 101, 100, 101, 100, 101, 100, 101, 100};
  const std::vector<double> fits{100, 400, 100, 101, 400, 101, 100, 400, 100};
  for (const char* name : {"a/cuda", "a/eigen"}) {
    EXPECT_EQ(judged(timed(name, calm), timed(name, fits)).verdict, Verdict::slower) << name;
    EXPECT_EQ(judged(timed(name, fits), timed(name, fits)).verdict, Verdict::same) << name;
    const Result once = result_of({timed(name, {100, 400, 100})});
    const Comparison comparison = compare(result_of({timed(name, calm)}), once, Thresholds());
    EXPECT_EQ(comparison.cases[0].verdict, Verdict::same) << name;
    EXPECT_TRUE(suspects_of(comparison, once, kSuspectRounds.front()).contains(name));
  }
  CaseResult crowded = timed("a/eigen", fits);
  for (Round& round : crowded.rounds) round.other_load = round.real_time > 200 ? 0.5 : 0;
  EXPECT_EQ(judged(timed("a/eigen", calm), crowded).verdict, Verdict::same);
}

TEST(BlindSpots, AreCountedForTheFirstLine) {
  const Comparison comparison = compare(
      result_of({steady("a/eigen", 1), timed("b/eigen", {70, 100, 140}), steady("c/cuda", 1),
                 untimed("d/cuda", Status::skipped)}),
      result_on("CPU", "other",
                {steady("a/eigen", 3), timed("b/eigen", {70, 100, 140}), steady("c/cuda", 1), steady("e/eigen", 1)}),
      Thresholds());
  EXPECT_EQ(comparison.count_unjudged(), 3U);
  EXPECT_EQ(comparison.count_too_noisy(), 1U);
  EXPECT_FALSE(comparison.judges_a_gpu_case());
}

std::vector<StoredResult> nights_of(const std::function<Result(int night)>& result) {
  std::vector<StoredResult> nights;
  nights.reserve(8);
  for (int night = 0; night < 8; ++night) nights.push_back({std::to_string(night), result(night)});
  return nights;
}

TEST(History, NamesAPowerLimitAndEndsWhereItsTimesDo) {
  const auto nights = nights_of([](int night) {
    return with_power_limit(result_of({steady("a/cuda", night < 4 ? 1 : 3), steady("b/cuda", night < 7 ? 1 : 2)}),
                            night < 4 ? 700 : 350);
  });
  const std::vector<Trend> trends = find_trends(nights, name_filter(""), Thresholds());
  ASSERT_EQ(trends.size(), 2U);
  EXPECT_EQ(trends[0].changes.at(0).causes, Texts{"power limit 700 W -> 350 W"});
  EXPECT_EQ(trends[1].overall_ratio(), 2);
  EXPECT_FALSE(trends[0].latest_jump);
  EXPECT_TRUE(trends[1].latest_jump);
}

/// A kernel of 10 µs whose times may be stretched from the fifth night on, as may the launch probe.
Trend trend_after(double device, double call, double copies, double probe = 1) {
  const auto nights = nights_of([&](int night) {
    const auto from_then = [&](double factor) { return night < 4 ? 1 : factor; };
    CaseResult result = steady("a/cuda", 10e3 * from_then(device));
    for (Round& round : result.rounds) {
      round.call_time = round.real_time + 10e3 * from_then(call);
      round.copy_time = round.call_time + 20e3 * from_then(copies);
      round.samples = {{.call_time = round.call_time, .launch_probe = 30e3 * from_then(probe)}};
    }
    return result_of({result});
  });
  return find_trends(nights, name_filter(""), Thresholds()).at(0);
}

TEST(History, FindsASlowerCallOrCopyBehindASteadyKernel) {
  for (const auto& [trend, time, ratio] :
       {std::tuple{trend_after(1, 3, 1), &call_time, 2.0}, {trend_after(1, 1, 2), &copy_time, 1.5}}) {
    EXPECT_TRUE(trend.changes.empty());
    EXPECT_TRUE(trend.has_changed());
    ASSERT_EQ(trend.slower_calls.size(), 1U);
    EXPECT_EQ(trend.slower_calls[0].time, time);
    EXPECT_EQ(trend.slower_calls[0].changes.at(0).first, 4U);
    EXPECT_NEAR(trend.slower_calls[0].changes.at(0).ratio, ratio, 1e-9);
  }
}

TEST(History, BlamesNoCallOfACopyForABusyLink) {
  const auto nights = nights_of([](int night) {
    const double busy = night < 4 ? 1e6 : 2e6;
    return result_of({timed("copy/n:1/direction:d2h/fp32/cuda", {busy, 1e6, busy})});
  });
  EXPECT_FALSE(find_trends(nights, name_filter(""), Thresholds()).at(0).has_changed());
}

TEST(History, BlamesNoCallForItsKernelOrForASlowerHost) {
  EXPECT_EQ(trend_after(3, 1, 1).changes.size(), 1U);
  EXPECT_TRUE(trend_after(3, 1, 1).slower_calls.empty());
  EXPECT_FALSE(trend_after(1, 2, 1, 1.4).has_changed());
  EXPECT_TRUE(trend_after(1, 6, 1, 1.4).has_changed());
  EXPECT_FALSE(trend_after(1, 1.3, 1).has_changed());
  EXPECT_FALSE(trend_after(1, 0.3, 1).has_changed());
}

Texts losses_in(const std::vector<StoredResult>& nights) {
  Texts found;
  for (const Loss& loss : find_losses(nights, find_trends(nights, name_filter(""), Thresholds()), name_filter("")))
    found.push_back(loss.name + " " + to_string(loss.status) + " " + loss.since->path);
  return found;
}

TEST(History, NamesWhatVanishedOrIsAlwaysWrong) {
  EXPECT_EQ(losses_in(nights_of([](int night) {
              Result result =
                  result_on("CPU", night < 6 ? "GPU" : "", {steady("a/eigen", 1), untimed("b/eigen", Status::wrong)});
              result.cases.push_back(night < 3 ? steady("c/eigen", 1) : untimed("c/eigen", Status::failed));
              if (night < 6) result.cases.push_back(steady("d/cuda", 1));
              if (night != 4) result.cases.push_back(steady("e/eigen", 1));
              return result;
            })),
            (Texts{"b/eigen wrong 0", "c/eigen failed 3", "d/cuda skipped 6"}));
}

TEST(History, MissesNothingInANightsOtherPartOrOnAnotherMachine) {
  EXPECT_EQ(losses_in(nights_of([](int night) {
              Result part = result_of({steady(night % 2 == 0 ? "a/cuda" : "b/cuda", 1)});
              part.context.selection.filter = part.cases[0].name;
              return night == 7 ? result_on("other", "other", {steady("a/cuda", 1)}) : part;
            })),
            Texts{});
}

TEST(Fleet, HoldsACappedCardAgainstItsPeersAndNamesLostGpus) {
  auto files = nights_of([](int node) {
    if (node == 0) return result_on("CPU", "", {steady("a/eigen", 1)});
    if (node == 1) return result_of({steady("a/eigen", 1), untimed("a/cuda", Status::skipped, "no memory")});
    if (node == 2) return result_on("a login node", "", {steady("a/eigen", 1)});
    return with_power_limit(result_of({steady("a/eigen", 1), steady("a/cuda", node == 3 ? 3 : 1)}),
                            node == 3 ? 350 : 700);
  });
  for (StoredResult& file : files) {
    if (auto& gpu = file.result.context.machine.gpu) gpu->count = file.path == "4" ? 7 : 8;
    keep_only_fleet_facts(file.result);
  }
  const FleetMember slowest = survey_fleet(files, 0.05).at(0).members.at(0);
  EXPECT_EQ(std::tuple(slowest.label, slowest.is_slow, slowest.power_note),
            std::tuple("3 GPU 0", true, "power limit 350 W, its peers' 700 W"));
  Texts lost;
  for (const LostGpu& each : find_lost_gpus(files)) lost.push_back(each.node + " " + each.trouble);
  EXPECT_EQ(lost, (Texts{"0 has no GPU, unlike its peers", "1 ran no GPU case: no memory",
                         "4 is missing a GPU: it has 7, its peers 8"}));
}

/// "node part" for each slow part in a fleet of these results.
Texts slow_parts_of(const std::vector<Result>& results) {
  std::vector<StoredResult> files;
  for (const Result& result : results)
    keep_only_fleet_facts(files.emplace_back(StoredResult{std::to_string(files.size()), result}).result);
  Texts parts;
  const std::vector<FleetGroup> groups = survey_fleet(files, 0.05);
  for (const FleetMember& member : groups.at(0).members) {
    for (const auto& [part, speed] : member.slow_parts)
      parts.push_back(fmt::format("{} {} {:.2f}", member.stored->path, part, speed.ratio.value));
    EXPECT_TRUE(member.slow_parts.empty() || member.is_slow);
  }
  std::ranges::sort(parts);
  return parts;
}

TEST(Fleet, NamesSlowCallsAndCopiesBehindAnEqualDeviceTime) {
  const auto node = [](double device, double call, double copy) { return result_of({gpu_case(device, call, copy)}); };
  const Result usual = node(3, 12, 30);
  EXPECT_EQ(slow_parts_of({usual, node(3, 36, 54), usual, node(3, 12, 90), usual}),
            (Texts{"1 calls 0.33", "3 calls with copies 0.33"}));
  EXPECT_EQ(slow_parts_of({usual, node(3, 15, 36), node(3, 10, 26)}), Texts{});
  // A slow card lengthens its calls, which is no fault of its host.
  EXPECT_EQ(slow_parts_of({usual, node(60, 69, 87), usual}), Texts{});
}

TEST(Fleet, NamesTwoSlowMembersOfThree) {
  const Result slow = result_of({gpu_case(3, 36, 54)});
  EXPECT_EQ(slow_parts_of({slow, result_of({gpu_case(3, 12, 30)}), slow}), (Texts{"0 calls 0.33", "2 calls 0.33"}));
}

TEST(Fleet, NamesTheSoftwareThatSetsASlowMemberApart) {
  const auto files = nights_of([](int node) {
    Result result = result_of({steady("a/cuda", node == 0 ? 2 : 1)});
    if (node < 2) result.context.commit = "older";
    return result;
  });
  const std::vector<FleetGroup> groups = survey_fleet(files, 0.05);
  const Json members = Json::parse(FleetReport{groups, {}}.json()).at("members");
  EXPECT_EQ(members.at(0).at("remarks"), Json(Texts{"unlike its peers: commit abc -> older"}));
  EXPECT_EQ(std::ranges::count_if(members, [](const Json& each) { return !each.at("remarks").empty(); }), 1);
}

TEST(Fleet, HoldsCallsAgainstHostsOfTheSameKind) {
  const Result usual = result_of({gpu_case(3, 12, 30)});
  const Result other_cpu = result_on("other", "GPU", {gpu_case(3, 36, 54)});
  Result other_memory = result_of({gpu_case(3, 12, 90)});
  other_memory.context.settings.host_memory = "pageable";
  Result no_copies = usual;
  for (Round& round : no_copies.cases[0].rounds) round.copy_time.reset();
  EXPECT_EQ(slow_parts_of({usual, other_cpu, other_memory, no_copies, other_cpu}), Texts{});
  EXPECT_EQ(slow_parts_of({usual, usual, other_cpu, other_cpu, result_on("other", "GPU", {gpu_case(3, 108, 126)})}),
            (Texts{"4 calls 0.33"}));
}

}  // namespace
}  // namespace bench
