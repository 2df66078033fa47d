#pragma once

#include <span>
#include <string>

#include "bench/report/document.hpp"

namespace bench {

/// One self-contained page, built from top to bottom. It escapes all text but the figures, which are markup.
class Page {
 public:
  explicit Page(std::string title) : title_(std::move(title)) {}

  Page& lead(const std::string& text);
  Page& section(const std::string& title, const std::string& note = {});
  Page& add(const Document& document);
  Page& figures(std::span<const std::string> figures);
  /// Colours each cell by its sort key, a ratio.
  Page& heat_map(const Table& table);
  Page& sortable(const Table& table);

  [[nodiscard]] std::string text() const;

 private:
  std::string title_;
  std::string body_;
};

}  // namespace bench
