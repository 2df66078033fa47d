
#include <algorithm>
#include <set>

#include "bench/doctor/elf_file.hpp"
#include "bench/doctor/system.hpp"
#include "bench/support/installation.hpp"
#include "bench/support/patterns.hpp"
#include "bench/support/system_files.hpp"
#include "bench/support/text.hpp"

namespace bench::doctor {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNvidiaLibrary =
    R"(\A(?=.*\.so)lib(cuda\.|cudart\.|cublas|cudnn|cusolver|cusparse|cufft|curand|nvrtc|nvJitLink|nvidia-ml\.|nccl))";

std::vector<fs::path> folders_of(const std::string& list) {
  if (list.empty()) return {};
  std::vector<fs::path> folders;
  for (const std::string& folder : split(list, ":")) folders.emplace_back(folder.empty() ? "." : folder);
  return folders;
}

std::vector<fs::path> system_folders() {
  std::vector<fs::path> folders;
  std::vector<fs::path> lists = entries_of("/etc/ld.so.conf.d");
  std::erase_if(lists, [](const fs::path& path) { return path.extension() != ".conf"; });
  lists.emplace_back("/etc/ld.so.conf");
  for (const fs::path& list : lists) {
    for (const std::string& line : split(system_text(list), "\n")) {
      if (line.starts_with('/')) folders.emplace_back(trim(line));
    }
  }
  folders.insert(folders.end(), {"/usr/lib64", "/usr/lib"});
  return folders;
}

std::vector<LibraryFile> library_files_in(const fs::path& folder, bool is_searched) {
  std::vector<LibraryFile> files;
  for (const fs::path& path : entries_of(folder)) {
    if (!has_match(path.filename(), kNvidiaLibrary)) continue;
    LibraryFile& file =
        files.emplace_back(LibraryFile{.path = path, .target = real_path(path), .is_searched = is_searched});
    if (file.target.empty()) {
      std::error_code ignored;
      file.is_dangling = true;
      file.target = fs::read_symlink(path, ignored);
      continue;
    }
    const std::optional<ElfFile> elf = read_elf(path);
    file.is_damaged = !elf;
    file.soname = elf.value_or(ElfFile{}).soname;
  }
  return files;
}

}  // namespace

std::vector<LibraryFile> find_library_files(std::span<const Toolkit> toolkits) {
  std::vector<LibraryFile> files;
  std::set<std::string> seen{""};
  const auto scan = [&](const std::vector<fs::path>& folders, bool is_searched) {
    for (const fs::path& folder : folders) {
      if (seen.insert(real_path(folder)).second)
        std::ranges::move(library_files_in(folder, is_searched), std::back_inserter(files));
    }
  };
  scan(folders_of(variable("LD_LIBRARY_PATH")), true);
  for (const char* module : {"cublas.so", "cudnn.so"})
    scan(folders_of(read_elf(module_folder() / module).value_or(ElfFile{}).run_path), true);
  scan(system_folders(), true);
  std::vector<fs::path> homes = folders_of(variable("CONDA_PREFIX"));
  for (const Toolkit& toolkit : toolkits) homes.push_back(fs::path(toolkit.compiler).parent_path().parent_path());
  for (const fs::path& home : homes) scan({home / "lib64", home / "lib"}, false);
  return files;
}

std::string resolve_beside(const std::string& name, const fs::path& loader) {
  std::vector<fs::path> folders = folders_of(variable("LD_LIBRARY_PATH"));
  folders.push_back(loader.parent_path());
  std::ranges::move(system_folders(), std::back_inserter(folders));
  for (const fs::path& folder : folders) {
    if (std::string path = real_path(folder / name); !path.empty()) return path;
  }
  return {};
}

}  // namespace bench::doctor
