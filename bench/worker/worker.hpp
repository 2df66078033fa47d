#pragma once

namespace bench {

/// Answers the main process's requests until it hangs up.
void serve_requests(bool verbose);

}  // namespace bench
