#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace bench::doctor {

struct ElfFile {
  std::string soname;
  std::string run_path;
};

/// Reads a shared library's names without loading it. Nothing if it is cut short or no ELF file. One of another word
/// size, which the loader passes over, has no names.
std::optional<ElfFile> read_elf(const std::filesystem::path& path);

}  // namespace bench::doctor
