// Reading the environment and the kernel's small text files, any of which may be absent.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// An environment variable, or `otherwise` if it is not set or empty.
std::string variable(const char* name, const std::string& otherwise = {});

/// False also where that cannot be found out.
inline bool is_there(const std::filesystem::path& path) { return access(path.c_str(), F_OK) == 0; }

/// Trimmed; empty if the file cannot be read.
std::string system_text(const std::filesystem::path& path);

/// What follows `label` and a colon or a space, on the first line that starts with it; empty if none does.
std::string labelled_value(std::string_view text, std::string_view label);

std::optional<double> leading_number(std::string_view text);

/// {9, 19, 0} for "9.19.0+cpu"; empty if the text starts with no number.
std::vector<int> version_numbers(std::string_view text);

/// "9.19.0" for ".../libcudnn.so.9.19.0"; empty if no version follows ".so".
std::string version_in_name(const std::filesystem::path& library);

/// With every link followed; empty if there is no such file.
std::string real_path(const std::filesystem::path& path);

/// Sorted; empty if the folder cannot be read.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

}  // namespace bench
