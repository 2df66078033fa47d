// How cases are measured. A setting is a member here and a row in settings.cpp, from which come its option, its help,
// its key in a result file, and its part in comparing, resuming and inheriting.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "bench/support/option_values.hpp"

namespace bench {

struct Settings {
  int rounds = 3;
  int threads = 0;  ///< 0 until the machine is known: all that the process may use.
  std::string isa;  ///< Empty until the machine is known: the best that it has.
  int device = 0;
  std::string cache = "warm";
  std::string data = "uniform";
  std::string host_memory = "pinned";
  std::string launch_cost = "settled";
  double sustain = 0;
  double min_time = 0;  ///< 0 takes the device's own default.
  double timeout = 120;
  std::uint64_t seed = 1;
  bool operator==(const Settings&) const = default;
};

struct Setting {
  /// How much a command does with a device. It takes the settings of its own level and of those before.
  enum class Level : std::uint8_t { probing, running, timing };
  enum class Cases : std::uint8_t { all, cpu, gpu };
  /// What a difference does to a comparison. A `noted` one is allowed and named, but not within one baseline.
  enum class Difference : std::uint8_t { harmless, noted, incomparable };

  std::string name;  ///< Its JSON key, and after "--" its option.
  std::variant<int Settings::*, std::uint64_t Settings::*, double Settings::*, std::string Settings::*> member;
  ValueKind kind;
  std::string help;   ///< A default other than 0 is added to it.
  std::string alias;  ///< Google Benchmark's option.
  Level level = Level::timing;
  Cases bears_on = Cases::all;
  Difference difference = Difference::harmless;
  std::string phrase;             ///< Describes an incomparable setting: "{} cache". By default, "--name=value".
  bool binds_resume = true;       ///< --resume refuses another value.
  bool is_inherited = true;       ///< A run against a baseline takes the baseline's value.
  bool is_forwarded = true;       ///< It is among `arguments_of`.
  std::string before_it_existed;  ///< How releases without the setting measured, if not by its default.

  [[nodiscard]] std::string option() const { return "--" + name; }
  [[nodiscard]] bool affects(bool on_gpu) const { return bears_on != (on_gpu ? Cases::cpu : Cases::gpu); }
  [[nodiscard]] bool differs(const Settings& one, const Settings& other) const { return text(one) != text(other); }
  [[nodiscard]] std::string text(const Settings& settings) const;
  /// Throws InputError.
  void parse(const std::string& given, Settings& settings) const;
  void copy(const Settings& from, Settings& to) const;
};

/// In the order of a result file's keys.
const std::vector<Setting>& all_settings();

/// The options that give these settings, leaving out the rounds and what is at its default.
std::vector<std::string> arguments_of(const Settings& settings);

/// "--cache differs: warm before, cold now", for the first difference that is at least so grave; else empty.
std::string first_difference(const Settings& old, const Settings& now, bool on_gpu, Setting::Difference least);

}  // namespace bench
