#pragma once

#include <string_view>

namespace bench {

/// Gives the text to every reader of users' files, and what they accept to the analyses and the reports.
/// A refusal is fine. Anything else that is thrown, or a result that does not survive being stored, is a fault.
void exercise_readers(std::string_view text);

}  // namespace bench
