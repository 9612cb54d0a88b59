// The threads that share a large copy. One core cannot move memory as fast as the bus can. They
// never call CUDA.
#pragma once

#include <cstddef>
#include <functional>

namespace cuport::detail::copy_team {

/// Starts the threads, if that has not happened yet.
void start();

/// The threads that take part in a shared copy, with the caller.
int threads();

/// Whether a copy of this size is worth sharing. The team starts once the copies that it could have
/// shared add up to what starting costs.
bool wants(std::size_t size);

/// Runs `lead` on the calling thread, and `help` on each of the others that wakes before that ends.
/// Returns when all are done.
void run(const std::function<void()> &lead, const std::function<void()> &help);

/// Runs `work` on every piece of `size` bytes.
void share(std::size_t size, std::size_t piece_size,
           const std::function<void(std::size_t offset, std::size_t size)> &work);

} // namespace cuport::detail::copy_team
