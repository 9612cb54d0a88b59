// The GPU's start and end. CUDA starts when a nest first wants it, and at most once.
#pragma once

#include <cstddef>

namespace cuport::detail::device {

/// CUDA can be used only after the kernels have been registered, by static constructors, and before
/// its own exit handlers run. These mark the two moments.
void open();
void close();
bool is_open();

/// Null if the device is running; else why it is not.
const char *start();

/// Begins what `start` does on another thread, the first time that it is called.
void start_in_background();

/// Whether `start` has been called, so that its cost is sunk.
bool start_tried();

// These need a running device.
int ordinal();
int multiprocessors();
/// No more than CUPORT_MEMORY_LIMIT.
std::size_t memory_size();
/// Gives every thread at least this much stack. False if there is no room.
bool reserve_stack(std::size_t bytes);

} // namespace cuport::detail::device
