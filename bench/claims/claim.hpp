// A published claim, and what this machine says to it. docs/claims.md gives the sources and the rules.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/experiment/experiment.hpp"

namespace bench {

enum class ClaimVerdict : std::uint8_t { reproduced, not_reproduced, not_measured };

inline std::string to_string(ClaimVerdict verdict) {
  return std::array{"reproduced", "not reproduced", "not measured"}.at(static_cast<std::size_t>(verdict));
}

struct Finding {
  std::string id;
  std::string claim;
  std::string rule;
  std::string conditions;
  std::optional<double> claimed;
  std::optional<Estimate> measured;
  std::string measure;               ///< What `measured` is the ratio of.
  std::vector<std::string> remarks;  ///< What the verdict alone would leave a reader to guess.
  bool is_open = false;              ///< The range reaches both sides of the claim.
  ClaimVerdict verdict = ClaimVerdict::not_measured;
  std::string reason;     ///< Why it is not measured.
  bool is_fault = false;  ///< The measurements contradict each other.
  std::optional<Index> parameters;
  std::map<std::string, std::vector<double>> losses;  ///< By backend.
  Document evidence;

  /// Sets the verdict: `holds` if every id was measured, or else the first one's reason why not.
  void decide(const Experiment& experiment, const std::vector<MeasurementId>& needed, bool holds) {
    for (const MeasurementId id : needed) {
      if (reason.empty() && !experiment.has(id)) reason = experiment.result(id).reason;
    }
    verdict = holds ? ClaimVerdict::reproduced : ClaimVerdict::not_reproduced;
    if (reason.empty()) return;
    verdict = ClaimVerdict::not_measured;
    measured.reset();
  }

  /// Likewise for a claim that holds if the whole range of `measured` is at least `least`.
  void decide_by_range(const Experiment& experiment, const std::vector<MeasurementId>& needed, double least) {
    const Interval range = measured.value_or(Estimate{}).interval();
    decide(experiment, needed, range.low >= least);
    is_open = measured && range.low < least && range.high >= least;
    if (is_open)
      remarks.insert(remarks.begin(),
                     "The range reaches both sides of the claim, so another run could fall on either.");
  }
};

/// Judges a claim once its measurements have been taken.
using Judge = std::function<Finding()>;

// Each asks the experiment for what it needs.
Judge lstm_epoch(Experiment& experiment);
Judge add_smoke_test(Experiment& experiment);
Judge cudnn_primitives(Experiment& experiment);
Judge cudnn_needed(Experiment& experiment);

Output claims_output(const Context& context, const Experiment& experiment, std::span<const Finding> findings);

struct Claim {
  std::string_view id;
  Judge (*plan)(Experiment&);
};

inline constexpr std::array kClaims{Claim{"lstm-epoch", lstm_epoch}, Claim{"add-smoke-test", add_smoke_test},
                                    Claim{"cudnn-primitives", cudnn_primitives}, Claim{"cudnn-needed", cudnn_needed}};

}  // namespace bench
