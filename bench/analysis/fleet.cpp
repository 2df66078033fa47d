#include "bench/analysis/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "bench/analysis/change.hpp"
#include "bench/analysis/nodes.hpp"
#include "bench/analysis/peer_table.hpp"
#include "bench/analysis/verdicts.hpp"
#include "bench/records/hardware.hpp"
#include "bench/support/mapped.hpp"

namespace bench {
namespace {

const Result* stored_result(const FleetMember& member) { return &member.stored->result; }

Speed speed_of(const Interval& time) {
  return {{1 / time.value, 1 / time.high, 1 / time.low}, time.low <= 1 && time.high >= 1};
}

std::vector<std::string> faults_of(const Result& result, bool on_gpu) {
  std::vector<std::string> names;
  for (const CaseResult& entry : result.cases) {
    if (entry.on_gpu() == on_gpu && entry.is_fault()) names.push_back(entry.name);
  }
  return names;
}

void note_power_limits(FleetGroup& group) {
  const auto gpu_of = [](const FleetMember& member) {
    return member.stored->result.context.machine.gpu.value_or(GpuFacts{});
  };
  std::map<std::optional<double>, std::size_t> limits;
  for (const FleetMember& member : group.members) ++limits[gpu_of(member).power_limit_watts];
  const GpuFacts usual{.power_limit_watts = most_usual(limits)};
  for (FleetMember& member : group.members) {
    if (gpu_of(member).power_limit_watts != usual.power_limit_watts)
      member.power_note =
          fmt::format("power limit {}, its peers' {}", power_limit_of(gpu_of(member)), power_limit_of(usual));
  }
}

void note_software(FleetGroup& group) {
  std::map<Software, std::size_t> kinds;
  for (const FleetMember& member : group.members) ++kinds[software_of(stored_result(member)->context)];
  const Software usual = most_usual(kinds);
  for (FleetMember& member : group.members)
    member.software_notes = software_changes(usual, software_of(stored_result(member)->context));
}

/// The regression rule does the judging, with a member's peers for its baseline.
void judge_members(FleetGroup& group, bool on_gpu, double threshold) {
  const PeerTable table(mapped(group.members, stored_result), on_gpu, real_time);
  group.cases = table.cases();
  std::vector<std::pair<std::size_t, std::string>> subjects;
  std::vector<PeersAndOwn> sides;
  for (std::size_t i = 0; i < group.members.size(); ++i) {
    for (const std::string& operation : table.operations()) {
      PeersAndOwn means = table.means(i, operation);
      if (means.own.rounds.empty()) continue;
      subjects.emplace_back(i, operation);
      sides.push_back(std::move(means));
    }
  }
  const auto pairs = mapped(sides, [](const PeersAndOwn& each) { return CasePair{&each.peers, &each.own}; });
  const bool has_lone_rounds =
      std::ranges::all_of(pairs, [](const CasePair& pair) { return pair.now->rounds.size() == 1; });
  const std::vector<Change> changes =
      estimate_changes(pairs, {has_lone_rounds ? Sampling::one_process : Sampling::separate});
  for (std::size_t i = 0; i < changes.size(); ++i) {
    FleetMember& member = group.members[subjects[i].first];
    const Interval& time = changes[i].ratio;
    const bool is_slow = time.low > 1 && time.value > 1 + threshold;
    member.is_slow = member.is_slow || is_slow;
    if (subjects[i].second.empty()) {
      member.speed = speed_of(time);
    } else if (is_slow) {
      member.slow_parts.emplace_back(subjects[i].second, speed_of(time));
    }
  }
}

/// A call depends on the host too, so there a card's peers are those with the same CPU and --host-memory.
std::vector<std::vector<FleetMember*>> by_kind_of_host(FleetGroup& group) {
  std::vector<std::vector<FleetMember*>> kinds;
  for (FleetMember& member : group.members) {
    const Context& own = stored_result(member)->context;
    const auto found = std::ranges::find_if(kinds, [&](const std::vector<FleetMember*>& kind) {
      const Context& other = stored_result(*kind.front())->context;
      return same_cpu(own.machine, other.machine) && own.settings.host_memory == other.settings.host_memory;
    });
    (found != kinds.end() ? *found : kinds.emplace_back()).push_back(&member);
  }
  return kinds;
}

/// As a check would, except that slow launches excuse nothing: in a fleet they are the fault.
void judge_calls(const std::vector<FleetMember*>& members, TimeOf time, double threshold) {
  const auto results = mapped(members, [](const FleetMember* each) { return stored_result(*each); });
  const PeerTable table(results, true, time);
  Result peers{results.front()->context};
  Result own = peers;
  for (std::size_t i = 0; i < members.size(); ++i) {
    PeersAndOwn means = table.means(i);
    means.peers.name = means.own.name = std::to_string(i);
    peers.cases.push_back(std::move(means.peers));
    own.cases.push_back(std::move(means.own));
  }
  for (const Judgement& each : compare(peers, own, Thresholds(threshold)).cases) {
    const std::optional<TimeVerdict>& verdict = time == call_time ? each.call : each.copy;
    if (!verdict || !verdict->is_slower || verdict->by_rounds) continue;
    FleetMember& member = *members[std::stoul(each.name)];
    member.is_slow = true;
    member.slow_parts.emplace_back(time == call_time ? "calls" : "calls with copies", speed_of(verdict->change.ratio));
  }
}

void add_groups(std::span<const StoredResult> files, bool on_gpu, double threshold, std::vector<FleetGroup>& all) {
  std::vector<FleetGroup> groups;
  for (const StoredResult& file : files) {
    const Context& context = file.result.context;
    const auto ran_here = [&](const CaseResult& entry) {
      return entry.on_gpu() == on_gpu && entry.status != Status::skipped;
    };
    if (std::ranges::none_of(file.result.cases, ran_here)) continue;
    const auto found = std::ranges::find_if(groups, [&](const FleetGroup& each) {
      return why_not_comparable(each.members.front().stored->result.context, context, on_gpu).empty();
    });
    FleetGroup& group =
        found != groups.end() ? *found : groups.emplace_back(FleetGroup{device_and_settings(context, on_gpu)});
    const std::string node = node_of(file);
    group.members.push_back(
        {.stored = &file,
         .label = on_gpu && context.machine.gpu ? fmt::format("{} GPU {}", node, context.machine.gpu->index) : node,
         .faults = faults_of(file.result, on_gpu)});
  }
  for (FleetGroup& group : groups) {
    note_software(group);
    judge_members(group, on_gpu, threshold);
    if (on_gpu) {
      note_power_limits(group);
      for (const std::vector<FleetMember*>& members : by_kind_of_host(group)) {
        for (const TimeOf time : {call_time, copy_time}) judge_calls(members, time, threshold);
      }
    }
    std::ranges::stable_sort(group.members, {}, [](const FleetMember& each) {
      return std::pair(!each.is_slow && each.faults.empty(), each.speed ? each.speed->ratio.value : 1);
    });
    all.push_back(std::move(group));
  }
}

}  // namespace

std::vector<FleetGroup> survey_fleet(std::span<const StoredResult> files, double threshold) {
  std::vector<FleetGroup> groups;
  for (const bool on_gpu : {true, false}) add_groups(files, on_gpu, threshold, groups);
  return groups;
}

void keep_only_fleet_facts(Result& result) {
  for (CaseResult& entry : result.cases) {
    entry.rounds = mapped(entry.rounds,
                          [](const Round& round) { return Round{round.real_time, round.call_time, round.copy_time}; });
    entry.days = std::vector<Day>();
  }
  result.cases.shrink_to_fit();
}

}  // namespace bench
