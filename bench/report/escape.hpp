// Keeps text from files and libraries from acting as anything but text.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace bench {

/// Control characters, which a terminal would obey, become spaces.
std::string printable(std::string_view text);

std::string markdown_escaped(std::string_view text);

/// One line of CSV. A cell that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_line(std::span<const std::string> cells);

}  // namespace bench
