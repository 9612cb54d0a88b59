// What the emulation tells ThreadSanitizer, in the build that detects races; elsewhere, nothing.
//
// Only the port is instrumented. To ThreadSanitizer each fiber is a thread and switching orders
// nothing, so two GPU threads race unless a launch's start or end, a barrier or a fence lies
// between them.
#pragma once

#ifdef CUPORT_EMULATE_RACES
#include <sanitizer/tsan_interface.h>
#endif

namespace cuport::emulate::races {

#ifdef CUPORT_EMULATE_RACES

constexpr bool detected = true;

inline void *new_identity() { return __tsan_create_fiber(0); }
inline void drop_identity(void *identity) { __tsan_destroy_fiber(identity); }
inline void *current_identity() { return __tsan_get_current_fiber(); }
inline void assume(void *identity) {
  __tsan_switch_to_fiber(identity, __tsan_switch_to_fiber_no_sync);
}

/// What came before a `release` of a token happens before what follows a later `acquire` of it.
inline void release(void *token) { __tsan_release(token); }
inline void acquire(void *token) { __tsan_acquire(token); }

/// Exempts `__shared__` variables, whose one address every block uses in turn.
void exempt_shared_memory();

#else

constexpr bool detected = false;

inline void *new_identity() { return nullptr; }
inline void drop_identity(void * /*identity*/) {}
inline void *current_identity() { return nullptr; }
inline void assume(void * /*identity*/) {}
inline void release(void * /*token*/) {}
inline void acquire(void * /*token*/) {}
inline void exempt_shared_memory() {}

#endif

} // namespace cuport::emulate::races
