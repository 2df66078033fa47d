// Facts that can be read without running any of NVIDIA's code.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "bench/doctor/facts.hpp"

namespace bench::doctor {

/// Empty if it is not set.
std::string variable(const char* name);

/// `root` is where /proc, /sys and /dev are found.
SystemFacts read_system(const std::filesystem::path& root = "/");

/// Every distinct nvcc on the PATH, under CUDA_HOME or conda, and in the usual folders.
std::vector<Toolkit> find_toolkits();

}  // namespace bench::doctor
