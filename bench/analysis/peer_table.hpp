// The cases of several machines that should be equally fast, arranged to hold each against the others.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "bench/records/statistics.hpp"

namespace bench {

/// The same cases on two sides. Each round is their geometric mean; there is none if no case has a peer.
struct PeersAndOwn {
  CaseResult peers;
  CaseResult own;
};

class PeerTable {
 public:
  /// Takes the cases of one device that have `time`, by which a case's median peer is chosen. Points into `members`.
  PeerTable(std::span<const Result* const> members, bool on_gpu, TimeOf time);
  PeerTable(const PeerTable&) = delete;
  PeerTable& operator=(const PeerTable&) = delete;

  [[nodiscard]] std::size_t cases() const { return rows_.size(); }
  /// "" stands for all of them. A lone operation is not listed beside it.
  [[nodiscard]] std::vector<std::string> operations() const;
  /// A member's cases of one operation, and the median peer's for each.
  [[nodiscard]] PeersAndOwn means(std::size_t member, const std::string& operation = "") const;

 private:
  struct Entry {
    const CaseResult* result = nullptr;  ///< Null where the member has no time.
    double time = 0;
  };

  /// One case on every member.
  struct Row {
    std::vector<Entry> members;
    std::vector<Entry> middle;  ///< The two that a median without one member can be; empty if it has no peer.

    void find_middle();
  };

  bool on_gpu_;
  std::map<std::string, Row> rows_;
  std::map<std::string, std::vector<const Row*>> operations_{{"", {}}};
};

}  // namespace bench
