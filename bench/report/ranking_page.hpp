#pragma once

#include <string>

#include "bench/analysis/ranking.hpp"

namespace bench {

/// The hardware report as one page of HTML.
std::string ranking_page(const Ranking& ranking);

/// Its most telling bar chart as an SVG file. Throws InputError if the machines share nothing to draw.
std::string ranking_chart(const Ranking& ranking);

}  // namespace bench
