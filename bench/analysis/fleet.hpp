// Finds the cards and nodes that are slower than their identical peers.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/analysis/ranking.hpp"

namespace bench {

struct FleetMember {
  const StoredResult* stored = nullptr;
  std::string label;           ///< The node, and for a card its number.
  std::optional<Speed> speed;  ///< Over the median of its peers; absent without peers or shared cases.
  std::vector<std::pair<std::string, Speed>> slow_parts;  ///< Operations, and a GPU's calls.
  std::vector<std::string> faults;                        ///< The cases that are wrong or failed.
  std::string power_note;                                 ///< Where its power limit is not that of most peers.
  std::vector<std::string> software_notes;                ///< From the most usual software in its group to its own.
  bool is_slow = false;  ///< Overall or in a part, by more than the threshold and the noise.
};

/// One kind of CPU or GPU, measured with the same settings.
struct FleetGroup {
  std::string hardware;
  std::size_t cases = 0;
  std::vector<FleetMember> members;  ///< Slowest first.
};

/// The groups point into `files`.
std::vector<FleetGroup> survey_fleet(std::span<const StoredResult> files, double threshold);

/// Frees what a fleet report does not read, so that a thousand results fit in memory.
void keep_only_fleet_facts(Result& result);

}  // namespace bench
