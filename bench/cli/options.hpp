#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/results/result.hpp"

namespace bench {

enum class Format : std::uint8_t { table, json, csv, markdown };

enum ExitCode : std::uint8_t { kDone = 0, kBadInput = 2, kCaseFault = 3, kUnavailable = 4, kSignalBase = 128 };

/// A command line whose values are each valid.
struct Options {
  int (*command)(const Options&) = nullptr;  ///< Null after --help and --version.
  Selection selection;
  bool suite_named = false;
  Settings settings;
  bool all_devices = false;
  bool require_gpu = false;
  bool resume = false;
  bool verbose = false;
  Format format = Format::table;
  std::string out;
  Format out_format = Format::json;
  std::string file;       ///< show
  int random_shapes = 0;  ///< verify
  int repeats = 1;        ///< verify
  bool variants = false;  ///< verify
};

/// Prints the help or the version where they are asked for. Throws InputError for bad usage.
Options parse_options(std::vector<std::string> arguments);

}  // namespace bench
