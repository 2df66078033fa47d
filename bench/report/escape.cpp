#include "bench/report/escape.hpp"

#include <cctype>
#include <vector>

#include "kernels/api/text.hpp"

namespace bench {

std::string printable(std::string_view text) {
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // U+0080 to U+009F are control characters too.
    const bool high_control = byte == 0xc2 && i + 1 < text.size() && static_cast<unsigned char>(text[i + 1]) < 0xa0;
    if (high_control) ++i;
    safe += byte < 0x20 || byte == 0x7f || high_control ? ' ' : text[i];
  }
  return safe;
}

std::string markdown_escaped(std::string_view text) {
  const std::string safe = printable(text);
  const auto is_word = [&](std::size_t i) {
    return i < safe.size() && std::isalnum(static_cast<unsigned char>(safe[i])) != 0;
  };
  std::string escaped;
  for (std::size_t i = 0; i < safe.size(); ++i) {
    const bool inside_word = safe[i] == '_' && is_word(i - 1) && is_word(i + 1);  // Plain text there already.
    const bool starts_block =
        i == 0 && safe.size() > 1 && std::string_view("-+=").find(safe[i]) != std::string_view::npos;
    if (starts_block || (!inside_word && std::string_view("\\`*_[]<>|&~#$").find(safe[i]) != std::string_view::npos))
      escaped += '\\';
    escaped += safe[i];
  }
  return escaped;
}

std::string csv_line(std::span<const std::string> cells) {
  std::vector<std::string> fields;
  for (const std::string& cell : cells) {
    std::string field = printable(cell);
    if (trim(field).find_first_of("=+-@") == 0) field.insert(0, "'");
    if (field.find_first_of(",;\"") != std::string::npos) field = '"' + join(split(field, "\""), "\"\"") + '"';
    fields.push_back(std::move(field));
  }
  return join(fields, ",") + "\n";
}

}  // namespace bench
