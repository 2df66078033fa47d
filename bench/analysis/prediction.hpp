// A recorded step's time on another machine. docs/hardware.md gives the method and its measured error.
#pragma once

#include <memory>

#include "bench/analysis/capability.hpp"

namespace bench {

/// What a step's time is told apart by, in the order of the charts.
inline constexpr std::array<std::string_view, 6> kWorkKinds{"matrix products",          "convolutions",
                                                            "attention and recurrence", "norms and elementwise",
                                                            "other operators",          "transfers"};
using TimeByKind = std::array<double, kWorkKinds.size()>;

/// Among those.
std::size_t work_kind_of(const std::string& problem);

/// A device with its own times.
struct Performer {
  Performer(const Context& context, Timings timings)
      : context(&context), timings(std::move(timings)), capability(context, this->timings.uses_gpu()) {}

  const Context* context;
  Timings timings;
  Capability capability;
  /// A published run on the same model of card, which may have problems that this one lacks.
  std::shared_ptr<const Performer> twin;
};

struct Prediction {
  /// Nanoseconds. The shared reach is the method's, and cancels between two machines that are predicted alike.
  Estimate time;
  double measured_share = 0;
  TimeByKind by_kind{};
  bool scales_recording = false;  ///< Or else it adds up bench's own times.
};

/// `recorder` is the card that the trace was recorded on, or null if there is no result of it.
Prediction predict(const Workload& workload, const Performer& target, const Performer* recorder);

}  // namespace bench
