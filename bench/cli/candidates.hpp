// The machines that `report` is asked about.
#pragma once

#include "bench/cli/options.hpp"

namespace bench {

struct Candidates {
  std::vector<StoredResult> results;
  std::vector<std::pair<std::string, std::size_t>> names;  ///< Each operand and card, with its place among the results.
  std::vector<std::string> joined;                         ///< A sentence for each file that is part of another.

  /// By any path to a file, or else by a bare name if that is unique. Throws InputError.
  [[nodiscard]] std::size_t place_of(const std::string& option, const std::string& name) const;
};

/// Files, published runs by their names, and the cards of --card. The parts of one machine are joined.
Candidates read_candidates(const Options& options);

/// One result for each published machine, in which cold times go before warm ones.
std::vector<StoredResult> read_published();

/// Throws InputError for another tool's file.
void require_own_results(std::span<const StoredResult> files);

}  // namespace bench
