// What `region::acquire` returns: whether a nest runs on the device, and all that its launch needs.
#pragma once

#include <cuport/alarm.h>
#include <cuport/arguments.h>
#include <cuport/mirror.h>
#include <cuport/pending.h>
#include <cuport/ranges.h>
#include <cuport/result.h>
#include <cuport/scratch.h>
#include <cuport/shape.h>
#include <cuport/span.h>
#include <cuport/stage.h>
#include <cuport/team_plan.h>
#include <cuport/utility.h>

namespace cuport {
namespace detail {

/// A kernel's name, a string literal, with the line that gave it.
struct kernel_name {
  constexpr kernel_name(const char *name, const char *file = __builtin_FILE(),
                        int line = __builtin_LINE())
      : text(name), where{file, line} {}

  const char *text;
  site where;
};

struct geometry {
  dim3 grid;
  dim3 block;
};

/// The runtime's side of a nest that runs on the device.
class nest;
struct product;

/// Null if the nest is to run on the host.
nest *open_nest(const kernel_name &name, const nest_shape &shape, const table_argument *arguments,
                int count) noexcept;
void close_nest(nest &open) noexcept;
geometry geometry_of(const nest &open) noexcept;
cudaStream_t stream_of(const nest &open) noexcept;
void *device_pointer(nest *open, const volatile void *host) noexcept;
result_slot slot_of(nest *open, const volatile void *variable) noexcept;
void *workspace_of(nest *open, const volatile void *key) noexcept;
void fetch_to_host(nest *open, void *host, const void *device, long bytes) noexcept;
void adopt_range(nest *open, void *host, const void *device, long bytes) noexcept;
void forget_range(nest *open, const void *host, long bytes) noexcept;
scratch_memory scratch_of(nest *open, const volatile void *key) noexcept;
/// The first part is the object. Stores its image in `to`, or if not `by_value` that image's
/// address.
void make_mirror(nest *open, const mirrored_part *parts, int count, bool by_value,
                 void *to) noexcept;
unsigned *alarm_of(nest *open) noexcept;
bool nest_succeeded(nest *open) noexcept;
bool next_kernel(nest *open, const kernel_name &name, const nest_shape &shape) noexcept;
void next_wave(nest *open, bool launches) noexcept;
bool next_pass(nest *open) noexcept;
bool offer_product(nest *open, const product &wanted) noexcept;
team_plan teams_of(nest *open) noexcept;

struct wave_counter {
  nest *open;
  long wave;
  long limit;

  wave_counter begin() const {
    next_wave(open, wave < limit);
    return *this;
  }
  sentinel end() const { return {}; }
  long operator*() const { return wave; }
  bool operator!=(sentinel /*end*/) const { return wave < limit; }
  void operator++() { next_wave(open, ++wave < limit); }
};

struct stage_counter : wave_counter {
  long first_wave;
  long end_wave;

  stage_counter begin() const { return {wave_counter::begin(), first_wave, end_wave}; }
  stage operator*() const { return {first_wave, end_wave, wave}; }
};

} // namespace detail

/// True if the caller is to launch its kernel, false if it is to run the loop on the host. A thread
/// has one true launch at a time.
class [[nodiscard]] launch {
public:
  dim3 grid;
  dim3 block;
  cudaStream_t stream = nullptr;

  launch(const launch &) = delete;
  launch &operator=(const launch &) = delete;

  /// Checks the launch. If there are `reduce` or `last` arguments, waits for them and stores them.
  ~launch() {
    if (open_ != nullptr)
      detail::close_nest(*open_);
  }

  /// Only a loop on the host is short enough for the layout of this branch to matter.
  explicit operator bool() const { return __builtin_expect(open_ != nullptr, false); }

  /// The device's counterpart of a pointer, array or container that `acquire` was given.
  template <class Array> auto operator()(Array &&array) const {
    auto *host = detail::data_of(array);
    return static_cast<decltype(host)>(detail::device_pointer(open_, host));
  }

  template <class Container> auto view(Container &&container) const {
    auto *data = (*this)(container);
    return span<std::remove_pointer_t<decltype(data)>>(data, container.size());
  }

  /// An image of `object` in which the `parts`, parents before children, lead to device memory.
  template <class Given, class... Parts, class Object = std::remove_reference_t<Given>>
  cuport::mirror<Object> mirror(Given &&object, Parts &...parts) const {
    const detail::mirrored_part list[] = {detail::describe_part(object),
                                          detail::describe_part(parts)...};
    cuport::mirror<Object> made;
    detail::make_mirror(open_, list, 1 + sizeof...(Parts), made.by_value, made.bytes_);
    return made;
  }

  /// The kernel's parameter for a `scratch` argument.
  template <class Key, class Element = detail::element_of<Key>>
  scratch_space<std::remove_cv_t<Element>> scratch(Key &&key) const {
    return scratch_space<std::remove_cv_t<Element>>(
        detail::scratch_of(open_, detail::scratch_key(static_cast<Key &&>(key))));
  }

  /// The kernel's parameter for `may_fail`.
  cuport::alarm alarm() const { return {detail::alarm_of(open_)}; }

  /// Follows the last launch of a nest that `may_fail`, and waits for it. If a thread raised the
  /// alarm, undoes the nest and makes the host current, for the loop to run there.
  [[nodiscard]] bool succeeded() const { return detail::nest_succeeded(open_); }

  /// The kernel's parameter for a `reduce` or `last` argument.
  template <class Value> cuport::result<Value> result(Value &variable) const {
    return {variable, detail::slot_of(open_, __builtin_addressof(variable))};
  }

  template <class Value> cuport::result<Value> result(pending<Value> &kept) const {
    const cuport::result<Value> made = result(kept.variable_);
    if (detail::keeps_results)
      kept.cell_ = static_cast<const Value *>(made.slot.value);
    return made;
  }

  /// The memory behind the result that starts at this address.
  detail::result_slot slot(const volatile void *first_byte) const {
    return detail::slot_of(open_, first_byte);
  }

  /// The memory of a `detail::workspace` argument.
  void *workspace(const volatile void *key) const { return detail::workspace_of(open_, key); }

  /// Follows a launch: waits for it, and copies device memory to the host.
  void fetch(void *host, const void *device, long bytes) const {
    detail::fetch_to_host(open_, host, device, bytes);
  }

  /// Follows a launch: makes device memory the current value of these host bytes.
  void adopt(void *host, const void *device, long bytes) const {
    detail::adopt_range(open_, host, device, bytes);
  }

  /// Follows a launch: brings these bytes back and drops their copy, so the host may free them.
  void forget(const void *host, long bytes) const { detail::forget_range(open_, host, bytes); }

  /// Comes before each launch in a nest of several kernels, and sets `grid` and `block` for it.
  /// False if the shape is empty.
  [[nodiscard]] bool next(detail::kernel_name name, detail::nest_shape shape) {
    if (!detail::next_kernel(open_, name, shape))
      return false;
    take_geometry();
    return true;
  }

  /// Follows each launch of a shape that `pauses`, and sets `grid` and `block` for another. False
  /// if no more is needed.
  [[nodiscard]] bool next_pass() {
    const bool more = detail::next_pass(open_);
    take_geometry();
    return more;
  }

  /// In place of a launch: true if a library has taken the product.
  [[nodiscard]] bool offer(const detail::product &wanted) const {
    return detail::offer_product(open_, wanted);
  }

  /// What the teams of the coming launch need to know.
  detail::team_plan teams() const { return detail::teams_of(open_); }

  /// The values [first, end), for a loop that makes one launch with each.
  template <class First, class End> detail::wave_counter waves(First first, End end) const {
    return {open_, static_cast<long>(first), static_cast<long>(end)};
  }

  /// The same diagonals in tiles, for a shape that is a `wavefront`.
  template <class First, class End> detail::stage_counter stages(First first, End end) const {
    const long stretches = trips(first, end, detail::waves_in_stage);
    return {waves(0, stretches == 0 ? 0 : stretches + grid.x - 1), static_cast<long>(first),
            static_cast<long>(end)};
  }

private:
  friend class region;

  explicit launch(detail::nest *open) : open_(open) {
    if (open_ == nullptr)
      return;
    take_geometry();
    stream = detail::stream_of(*open_);
  }

  void take_geometry() {
    const detail::geometry chosen = detail::geometry_of(*open_);
    grid = chosen.grid;
    block = chosen.block;
  }

  detail::nest *open_;
};

} // namespace cuport
