// Reading the kernel's small text files, any of which may be absent.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace bench {

/// Trimmed; empty if the file cannot be read.
std::string system_text(const std::filesystem::path& path);

/// What follows `label` and a colon or a space, on the first line that starts with it; empty if none does.
std::string labelled_value(std::string_view text, std::string_view label);

std::optional<double> leading_number(std::string_view text);

}  // namespace bench
