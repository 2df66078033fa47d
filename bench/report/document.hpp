// Paragraphs and tables, laid out for a terminal or as Markdown. Text from anywhere stays text in both.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace bench {

inline constexpr std::size_t kPageWidth = 120;

enum class Tone : std::uint8_t { plain, heading, alarm };

struct Paragraph {
  std::vector<std::string> lines;
  Tone tone = Tone::plain;
  std::string command;  ///< Follows the lines, unbroken, for pasting into a shell.
};

struct Column {
  std::string title;
  bool numeric = true;  ///< Aligned right.
};

struct Row {
  std::vector<std::string> cells;
  Tone tone = Tone::plain;                       ///< A heading has one cell, which spans the table.
  std::vector<std::optional<double>> sort_keys;  ///< For a page: the number behind each cell.
};

struct Table {
  std::vector<Column> columns;
  std::vector<Row> rows;
  bool may_cut = false;  ///< In a terminal the last column is cut to fit the page. Names must stay whole.
};

using Document = std::vector<std::variant<Paragraph, Table>>;

std::string to_terminal(const Document& document, bool colour);
std::string to_markdown(const Document& document);

}  // namespace bench
