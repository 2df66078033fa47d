#include "bench/machine/system_files.hpp"

#include <charconv>
#include <fstream>
#include <sstream>

#include "kernels/api/text.hpp"

namespace bench {

std::string system_text(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return std::string(trim(text.view()));
}

std::string labelled_value(std::string_view text, std::string_view label) {
  for (const std::string& line : split(text, "\n")) {
    if (!line.starts_with(label)) continue;
    const auto value = line.find_first_not_of(" \t:", label.size());
    if (value != std::string::npos && value > label.size()) return line.substr(value);
  }
  return {};
}

std::optional<double> leading_number(std::string_view text) {
  double number = 0;
  const auto parsed = std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  return parsed.ec == std::errc() ? std::optional(number) : std::nullopt;
}

}  // namespace bench
