#include "bench/analysis/peer_table.hpp"

#include <algorithm>

#include "bench/analysis/change.hpp"
#include "bench/records/name_parts.hpp"
#include "bench/support/mapped.hpp"

namespace bench {
namespace {

CaseResult mean_case(const std::vector<const CaseResult*>& cases, bool on_gpu) {
  CaseResult result{.declared = on_gpu ? kOwnGpu : kOwnCpu};
  if (cases.empty()) return result;
  const std::size_t rounds =
      std::ranges::min(mapped(cases, [](const CaseResult* each) { return each->rounds.size(); }));
  for (std::size_t i = 0; i < rounds; ++i) {
    const auto mean_of = [&](TimeOf time) {
      return geometric_mean(mapped(cases, [&](const CaseResult* each) { return time(each->rounds[i]); }));
    };
    result.rounds.push_back({mean_of(real_time), mean_of(call_time), mean_of(copy_time)});
  }
  return result;
}

}  // namespace

PeerTable::PeerTable(std::span<const Result* const> members, bool on_gpu, TimeOf time) : on_gpu_(on_gpu) {
  for (std::size_t i = 0; i < members.size(); ++i) {
    for (const CaseResult& entry : members[i]->cases) {
      if (entry.on_gpu() != on_gpu || !has_time(entry, time)) continue;
      Row& row = rows_[entry.name];
      row.members.resize(members.size());
      row.members[i] = {&entry, typical_time(entry, time)};
    }
  }
  for (auto& [name, row] : rows_) {
    row.find_middle();
    operations_[""].push_back(&row);
    operations_[operation_of(name)].push_back(&row);
  }
}

void PeerTable::Row::find_middle() {
  std::vector<Entry> sorted = members;
  std::erase_if(sorted, [](const Entry& each) { return each.result == nullptr; });
  if (sorted.size() < 2) return;
  std::ranges::stable_sort(sorted, {}, &Entry::time);
  const std::size_t lower = (sorted.size() - 2) / 2;
  middle = {sorted[lower], sorted[lower + 1]};
}

std::vector<std::string> PeerTable::operations() const {
  if (operations_.size() <= 2) return {""};
  return mapped(operations_, [](const auto& each) { return each.first; });
}

PeersAndOwn PeerTable::means(std::size_t member, const std::string& operation) const {
  std::vector<const CaseResult*> peers;
  std::vector<const CaseResult*> own;
  for (const Row* row : operations_.at(operation)) {
    const Entry& entry = row->members[member];
    if (entry.result == nullptr || row->middle.empty()) continue;
    peers.push_back(row->middle[entry.time <= row->middle[0].time ? 1 : 0].result);
    own.push_back(entry.result);
  }
  return {mean_case(peers, on_gpu_), mean_case(own, on_gpu_)};
}

}  // namespace bench
