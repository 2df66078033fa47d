// Keeps text from files and libraries from acting as anything but text.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace bench {

/// Control characters, which a terminal would obey, become spaces.
std::string printable(std::string_view text);

std::string markdown_escaped(std::string_view text);

/// For the text and the quoted attributes of HTML, SVG and XML. Bytes that are not UTF-8 become U+FFFD.
std::string xml_escaped(std::string_view text);

/// One word for a POSIX shell.
std::string shell_quoted(std::string_view text);

std::string upper_case(std::string text);

/// One line of CSV. A cell that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_line(std::span<const std::string> cells);

}  // namespace bench
