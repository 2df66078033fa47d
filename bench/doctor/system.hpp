// Facts that can be read without running any of NVIDIA's code.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "bench/doctor/facts.hpp"

namespace bench::doctor {

/// `root` is where /proc, /sys and /dev are found.
SystemFacts read_system(const std::filesystem::path& root = "/");

/// Every distinct nvcc on the PATH, under CUDA_HOME or conda, and in the usual folders.
std::vector<Toolkit> find_toolkits();

/// NVIDIA's libraries along LD_LIBRARY_PATH, the modules' run paths and the system's folders, and then those that lie
/// beside a toolkit or in a conda environment without being searched.
std::vector<LibraryFile> find_library_files(std::span<const Toolkit> toolkits);

/// The real path that a library at `loader` would get for this name: from LD_LIBRARY_PATH, then from its own folder,
/// then from the system. Empty if there is none.
std::string resolve_beside(const std::string& name, const std::filesystem::path& loader);

}  // namespace bench::doctor
