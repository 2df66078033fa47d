// The files of assets/, built into the program.
#pragma once

namespace bench {

extern const char* const kChartStyle;
extern const char* const kPageStyle;
extern const char* const kTableScript;

}  // namespace bench
