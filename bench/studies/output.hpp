// The studies' answers in each format.
#pragma once

#include <span>
#include <string>

#include "bench/studies/claim.hpp"
#include "bench/studies/crossover.hpp"

namespace bench {

/// One study, ready for any --format.
struct StudyOutput {
  Document document;
  std::string csv;
  std::string json;
};

StudyOutput claims_output(const Context& context, const Experiment& experiment, std::span<const Finding> findings);
StudyOutput crossover_output(const Context& context, const Experiment& experiment, const Crossover& crossover);

}  // namespace bench
