#include "bench/doctor/elf_file.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <vector>

namespace bench::doctor {
namespace {

/// Leaves the stream failed if they are not all there.
template <class Record>
std::vector<Record> records_at(std::ifstream& file, std::uint64_t offset, std::uint64_t count) {
  constexpr std::uint64_t kMostRecords = 4096;
  std::vector<Record> records(std::min(count, kMostRecords));
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(records.data()), static_cast<std::streamsize>(records.size() * sizeof(Record)));
  return records;
}

}  // namespace

std::optional<ElfFile> read_elf(const std::filesystem::path& path) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  if (error) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  const Elf64_Ehdr header = records_at<Elf64_Ehdr>(file, 0, 1).front();
  if (!file || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return std::nullopt;
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return ElfFile{};

  const std::vector<Elf64_Phdr> segments = records_at<Elf64_Phdr>(file, header.e_phoff, header.e_phnum);
  const auto overhangs = [&](const Elf64_Phdr& segment) {
    return segment.p_filesz > 0 && segment.p_offset + segment.p_filesz > size;
  };
  const auto dynamic = std::ranges::find(segments, PT_DYNAMIC, &Elf64_Phdr::p_type);
  if (!file || dynamic == segments.end() || std::ranges::any_of(segments, overhangs)) return std::nullopt;

  const std::vector<Elf64_Dyn> entries =
      records_at<Elf64_Dyn>(file, dynamic->p_offset, dynamic->p_filesz / sizeof(Elf64_Dyn));
  const auto strings = std::ranges::find(entries, DT_STRTAB, &Elf64_Dyn::d_tag);
  const auto text_of = [&](Elf64_Sxword tag) {
    std::string text;
    const auto entry = std::ranges::find(entries, tag, &Elf64_Dyn::d_tag);
    if (entry == entries.end() || strings == entries.end()) return text;
    const std::uint64_t address = strings->d_un.d_ptr + entry->d_un.d_val;
    for (const Elf64_Phdr& segment : segments) {
      if (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_filesz) continue;
      std::getline(file.seekg(static_cast<std::streamoff>(segment.p_offset + address - segment.p_vaddr)), text, '\0');
    }
    return text;
  };
  const std::string run_path = text_of(DT_RUNPATH);
  return ElfFile{text_of(DT_SONAME), run_path.empty() ? text_of(DT_RPATH) : run_path};
}

}  // namespace bench::doctor
