#pragma once

namespace heatlens {

/// The main function of a worker process, which knows every job.
[[noreturn]] void runWorker();

} // namespace heatlens
