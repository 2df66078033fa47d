#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/support/patterns.hpp"

namespace bench {

/// How much slower each case may get, as a share: 0.05 for 5%.
class Thresholds {
 public:
  static constexpr double kDefault = 0.05;

  explicit Thresholds(double usual = kDefault, std::optional<double> foreign_noise = {})
      : usual_(usual), foreign_noise_(foreign_noise) {}

  /// Adds a table's rows of `pattern,percent` or `pattern,ignore`. Throws InputError with the line and the cause.
  void add_rules(std::string_view csv);

  /// That of the last rule that matches; nothing for an ignored case.
  [[nodiscard]] std::optional<double> of(const std::string& name) const;
  [[nodiscard]] double usual() const { return usual_; }
  /// The user's figure for the noise between two runs of another tool, as a share.
  [[nodiscard]] std::optional<double> foreign_noise() const { return foreign_noise_; }

 private:
  struct Rule {
    NameFilter matches;
    std::optional<double> share;
  };

  double usual_;
  std::optional<double> foreign_noise_;
  std::vector<Rule> rules_;
};

/// "5", "2,5" or "5%" as a share. Throws InputError for anything but a number from 0 on.
double parse_percent(std::string_view text);

}  // namespace bench
