#pragma once

#include <optional>
#include <string>

#include "bench/doctor/facts.hpp"

namespace bench::doctor {

inline constexpr double kProbeSeconds = 20;

extern const char* const kFrameworkScript;
BuildFacts this_build();

struct Examination {
  Settings settings;  ///< Its device is the one that is proved, and its timeout that of each probe.
  std::optional<std::string> python;
};

/// The build, the system and the driver: enough to say why there is no GPU. Throws Interrupted.
Facts gather_driver_facts(double timeout_seconds);

/// Everything. Throws InputError for an interpreter that does not run, and Interrupted.
Facts gather_facts(const Examination& examination);

/// With $HOME and $USER in place of the user's folder and name, and other users' names left out.
Facts without_user_names(const Facts& facts);

}  // namespace bench::doctor
