#include "bench/report/escape.hpp"

#include <algorithm>
#include <cctype>

#include "bench/records/json_fields.hpp"
#include "bench/support/mapped.hpp"
#include "bench/support/patterns.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

std::string csv_field(std::string_view cell) {
  std::string field = printable(cell);
  if (trim(field).find_first_of("=+-@") == 0) field.insert(0, "'");
  return field.find_first_of(",;\"") == std::string::npos ? field : '"' + join(split(field, "\""), "\"\"") + '"';
}

}  // namespace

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
  // The marks of a block only at the start. An underscore inside a word is plain text already.
  return substituted(printable(text), R"(\A[-+=](?=.)|[\\`*\[\]<>|&~#$]|(?<![[:alnum:]])_|_(?![[:alnum:]]))",
                     R"(\\$&)");
}

std::string xml_escaped(std::string_view text) {
  std::string safe = printable(text);
  if (std::ranges::any_of(safe, [](unsigned char byte) { return byte >= 0x80; })) {
    safe = Json::parse(dump(safe)).get<std::string>();
    for (const char* forbidden : {"\uFFFE", "\uFFFF"}) safe = join(split(safe, forbidden), "\uFFFD");
  }
  for (const auto& [special, entity] : {std::pair<const char*, const char*>{"&", "&amp;"},
                                        {"<", "&lt;"},
                                        {">", "&gt;"},
                                        {"\"", "&quot;"},
                                        {"'", "&#39;"}})
    safe = join(split(safe, special), entity);
  return safe;
}

std::string shell_quoted(std::string_view text) {
  if (has_match(std::string(text), R"(\A[-_./:=,+[:alnum:]]++\z)")) return std::string(text);
  return "'" + join(split(text, "'"), "'\\''") + "'";
}

std::string upper_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text;
}

std::string csv_line(std::span<const std::string> cells) { return join(mapped(cells, csv_field), ",") + "\n"; }

}  // namespace bench
