// Reading and writing whole files. Each function throws InputError with the file's name and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace bench {

/// The file as UTF-8 without a byte-order mark, whether it was saved as that or as UTF-16.
std::string read_text(const std::filesystem::path& path);

/// Finds out early whether `write_atomically` would be refused. Leaves nothing behind.
void require_writable(const std::filesystem::path& path);

/// Writes beside the file and renames, so that a kill or a full disk leaves an earlier file whole.
void write_atomically(const std::filesystem::path& path, std::string_view text);

}  // namespace bench
