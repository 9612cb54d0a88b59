// A scope within which arrays may stay on the device. The inline code is the path with nothing
// there, which can sit in a hot loop.
#pragma once

#include <cuport/arguments.h>
#include <cuport/launch.h>
#include <cuport/shape.h>
#include <cuport/utility.h>

namespace cuport {

class region;

namespace detail {

/// The part of a host thread's state that inline code needs.
struct thread_state {
  /// Whether a region is active and not released, so that a new one leaves its data to it.
  bool in_region;
  /// Whether the device may hold data or work of this thread.
  bool resident;
  /// A nest that takes the host less than this stays there, with no further questions.
  double trivial_ns;
  /// What the device would have saved in the outermost region so far, had the data been there.
  double forgone_ns;
  /// Whether an index array was passed over for the coming nest, whose guard therefore fails.
  bool skipped_indices;
  /// How often all data has been brought back for code that may do anything.
  unsigned long releases;
  /// The line of a time loop whose last step saved nothing, until a nest is more than trivial.
  int idle_loop;
};

extern __thread thread_state this_thread;

/// Links the runtime, and with it CUPORT_STATS and CUPORT_INIT, into a port that never calls it.
extern const bool runtime_loaded;
[[gnu::used]] inline const bool *const runtime_anchor = &runtime_loaded;

void access_on_host(const volatile void *object, size_type size, bool writes, site where) noexcept;
void fetch_range(const volatile void *first, size_type size, bool writes, site where) noexcept;
void discard_range(const volatile void *first, size_type size, site where) noexcept;
void claim_range(const volatile void *first, size_type size) noexcept;
void discard_allocation(const volatile void *first, site where) noexcept;
void wait_for_device(site where) noexcept;
void sync_host(site where) noexcept;
void release_device(site where) noexcept;
void note_progress(long steps_left, site where) noexcept;

} // namespace detail

/// Stands for `end` in the test of a loop around launches, whose counter moves by one. After a
/// step or two, the cost model then counts what the remaining steps will save.
template <class Counter, class End>
End progress(Counter counter, End end, detail::site where = detail::site::here()) {
  const long steps_left = most(trips(counter, end), trips(end, counter));
  if (where.line != detail::this_thread.idle_loop || steps_left == 0)
    detail::note_progress(steps_left, where);
  return end;
}

/// Regions stack per host thread. The outermost, the root, brings all data back when it ends.
class region {
public:
  explicit region(const char *file = __builtin_FILE(), int line = __builtin_LINE())
      : where_{file, line}, nested_(detail::this_thread.in_region) {
    resume();
  }

  region(const region &) = delete;
  region &operator=(const region &) = delete;

  ~region() {
    if (nested_)
      resume();
    else
      release(where_);
  }

  /// Decides where a nest runs, and makes its data current there.
  template <class... Arguments>
  [[gnu::always_inline]] launch acquire(detail::kernel_name name, detail::nest_shape shape,
                                        Arguments... arguments) {
    static_assert((std::is_base_of_v<detail::argument, Arguments> && ...),
                  "wrap each argument: read, update, write, constant, reduce, last or require");
    resume();
    if (((arguments.routine || arguments.use == detail::role::guard) && ...) &&
        shape.host_ns() < detail::this_thread.trivial_ns)
      return launch(nullptr);
    // Copies, so that the path above need not build the originals in memory.
    const detail::table_argument list[] = {arguments..., require(true)};
    return launch(detail::open_nest(detail::kernel_name(name), detail::nest_shape(shape), list,
                                    sizeof...(Arguments)));
  }

  /// Makes one object current on the host. In a template it may also be a proxy, which is handed
  /// on.
  template <class Value>
  Value host_read(Value &&object, detail::site where = detail::site::here()) {
    return static_cast<Value &&>(access(object, false, where));
  }

  /// Makes one object current on the host, and the device's copy of it stale.
  template <class Value>
  Value host_write(Value &&object, detail::site where = detail::site::here()) {
    return static_cast<Value &&>(access(object, true, where));
  }

  /// The same for all the elements of a container.
  template <class Container>
  Container &host_read_all(Container &container, detail::site where = detail::site::here()) {
    return access_all(container, false, where);
  }
  template <class Container>
  Container &host_write_all(Container &container, detail::site where = detail::site::here()) {
    return access_all(container, true, where);
  }

  /// Waits for the kernels launched so far and copies nothing, ahead of reading a clock.
  void wait(detail::site where = detail::site::here()) {
    if (detail::this_thread.resident)
      detail::wait_for_device(where);
  }

  /// Makes everything current on the host, for code that only reads. Device copies stay valid.
  void sync(detail::site where = detail::site::here()) {
    if (detail::this_thread.resident)
      detail::sync_host(where);
  }

  /// Brings everything back and drops it, ahead of unknown code. Until this region's next `acquire`
  /// or `resume`, new regions are roots.
  void release(detail::site where = detail::site::here()) {
    if (detail::this_thread.resident)
      detail::release_device(where);
    detail::this_thread.in_region = false;
    detail::this_thread.forgone_ns = 0;
  }

  void resume() { detail::this_thread.in_region = true; }

private:
  template <class Value> static Value &access(Value &object, bool writes, detail::site where) {
    if (detail::this_thread.resident)
      detail::access_on_host(__builtin_addressof(object), sizeof(Value), writes, where);
    return object;
  }

  template <class Container>
  static Container &access_all(Container &container, bool writes, detail::site where) {
    if (detail::this_thread.resident)
      detail::for_each_container(container, [&](auto &each) {
        detail::fetch_range(each.data(), each.size() * sizeof(*each.data()), writes, where);
      });
    return container;
  }

  detail::site where_;
  bool nested_;
};

} // namespace cuport
