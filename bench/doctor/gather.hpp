#pragma once

#include <string>

#include "bench/doctor/facts.hpp"

namespace bench::doctor {

inline constexpr double kProbeSeconds = 20;

extern const char* const kFrameworkScript;
BuildFacts this_build();

/// The build, the system and the driver: enough to say why there is no GPU. Throws Interrupted.
Facts gather_driver_facts(double timeout_seconds);

/// Everything. The settings give the device that is proved and each probe's timeout; an empty `python` is not asked.
/// Throws InputError for an interpreter that does not run, and Interrupted.
Facts gather_facts(const Settings& settings, const std::string& python);

/// With $HOME and $USER in place of the user's folder and name, and other users' names left out.
Facts without_user_names(const Facts& facts);

}  // namespace bench::doctor
