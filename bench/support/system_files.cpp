#include "bench/support/system_files.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>

#include "bench/support/text.hpp"

namespace bench {

std::string variable(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? otherwise : value;
}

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

std::vector<int> version_numbers(std::string_view text) {
  std::vector<int> numbers;
  for (const std::string& part : split(text, ".")) {
    int number = 0;
    const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), number);
    if (error != std::errc()) break;
    numbers.push_back(number);
    if (end != part.data() + part.size()) break;
  }
  return numbers;
}

std::string version_in_name(const std::filesystem::path& library) {
  const std::vector<std::string> halves = split(library.filename().string(), ".so.");
  return halves.size() > 1 && !version_numbers(halves.back()).empty() ? halves.back() : "";
}

std::string real_path(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    paths.push_back(entry->path());
  std::ranges::sort(paths);
  return paths;
}

}  // namespace bench
