#include "bench/report/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/report/assets.hpp"
#include "bench/report/escape.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

constexpr std::size_t kWideColumns = 7;
constexpr double kStrongestHeat = 60;  // Percent; text stays legible up to here.

/// Lets a long name break after its slashes.
std::string breakable(std::string_view text) { return join(split(xml_escaped(text), "/"), "/<wbr>"); }

struct TableStyle {
  bool is_sortable = false;
  double hottest = 0;  ///< The logarithm of the ratio that gets the strongest colour; 0 for none.
};

std::string cell_markup(const Table& table, const Row& row, std::size_t i, const TableStyle& style) {
  std::string classes = table.columns[i].numeric ? "number" : "";
  std::string attributes;
  if (const double key = i < row.sort_keys.size() ? row.sort_keys[i].value_or(0) : 0; key > 0) {
    if (style.is_sortable) attributes = fmt::format(R"( data-key="{:.6g}")", key);
    if (style.hottest > 0) {
      classes += key > 1 ? " faster" : " slower";
      attributes = fmt::format(R"( style="--heat:{:.0f}%")", kStrongestHeat * std::abs(std::log(key)) / style.hottest);
    }
  }
  const std::string text = i < row.cells.size() ? row.cells[i] : "";
  return fmt::format("<td{}{}>{}</td>", classes.empty() ? "" : " class=\"" + classes + "\"", attributes,
                     table.columns[i].numeric ? xml_escaped(text) : breakable(text));
}

std::string markup(const Table& table, const TableStyle& style = {}) {
  std::string text =
      fmt::format(R"(<div class="scroll"><table class="{}{}"><thead><tr>)", style.is_sortable ? "sortable" : "",
                  table.columns.size() > kWideColumns && !table.columns.front().numeric ? " wide" : "");
  for (const Column& column : table.columns) {
    const std::string title = xml_escaped(column.title);
    text += fmt::format(R"(<th scope="col"{}>{}</th>)", column.numeric ? R"( class="number")" : "",
                        style.is_sortable ? "<button>" + title + "</button>" : title);
  }
  text += "</tr></thead><tbody>\n";
  for (const Row& row : table.rows) {
    text += "<tr>";
    if (row.tone == Tone::heading)
      text += fmt::format(R"(<th colspan="{}">{}</th>)", table.columns.size(), breakable(row.cells.front()));
    for (std::size_t i = 0; i < table.columns.size() && row.tone != Tone::heading; ++i)
      text += cell_markup(table, row, i, style);
    text += "</tr>\n";
  }
  return text + "</tbody></table></div>\n";
}

std::string markup(const Paragraph& paragraph) {
  std::string text;
  for (const std::string& line : paragraph.lines) {
    text += paragraph.tone == Tone::heading
                ? fmt::format("<h3>{}</h3>\n", xml_escaped(line))
                : fmt::format("<p class=\"{}\">{}</p>\n", paragraph.tone == Tone::alarm ? "alarm" : "note",
                              xml_escaped(line));
  }
  return text;
}

}  // namespace

Page& Page::lead(const std::string& text) {
  body_ += fmt::format("<p class=\"lead\">{}</p>\n", xml_escaped(text));
  return *this;
}

Page& Page::section(const std::string& title, const std::string& note) {
  body_ += fmt::format("<h2>{}</h2>\n", xml_escaped(title));
  return note.empty() ? *this : add({Paragraph{{note}}});
}

Page& Page::add(const Document& document) {
  for (const auto& block : document) body_ += std::visit([](const auto& each) { return markup(each); }, block);
  return *this;
}

Page& Page::figures(std::span<const std::string> figures) {
  body_ += "<div class=\"figures\">\n" + join(figures, "\n") + "\n</div>\n";
  return *this;
}

Page& Page::heat_map(const Table& table) {
  double hottest = std::log(1.5);  // So that small differences stay pale.
  for (const Row& row : table.rows) {
    for (const std::optional<double>& key : row.sort_keys)
      hottest = std::max(hottest, std::abs(std::log(key.value_or(1))));
  }
  body_ += markup(table, {.hottest = hottest});
  return *this;
}

Page& Page::sortable(const Table& table) {
  body_ +=
      R"(<p class="filter"><label>Filter<input type="search" placeholder="gemm bf16"></label><output class="note"></output></p>)";
  body_ += markup(table, {.is_sortable = true});
  return *this;
}

std::string Page::text() const {
  // The policy forbids any request, and the empty icon stops the one that browsers make unasked.
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{0}</title>
<style>
{1}{2}</style>
</head>
<body>
<h1>{0}</h1>
{3}<script>
{4}</script>
</body>
</html>
)",
                     xml_escaped(title_), kChartStyle, kPageStyle, body_, kTableScript);
}

}  // namespace bench
