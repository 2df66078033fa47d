// A user's own list of problems.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

struct WorkloadEntry {
  std::string name;  ///< A problem or a case, as bench prints it.
  double count = 1;
  bool operator==(const WorkloadEntry&) const = default;
};

/// Takes names one a line, or a table with the columns `problem` and `count`, as a spreadsheet may save it.
/// Repeated problems add up. Throws InputError with the line and the cause.
std::vector<WorkloadEntry> parse_workload(std::string_view text);

std::vector<WorkloadEntry> read_workload(const std::filesystem::path& path);

}  // namespace bench
