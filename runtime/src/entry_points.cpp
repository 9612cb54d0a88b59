// The functions that the public headers call.
#include "context.h"
#include "cost.h"
#include "index_facts.h"
#include "nest.h"
#include "placement.h"
#include "readable.h"
#include "report.h"
#include "settings.h"
#include "witness.h"

#include <cuport/copies.h>
#include <cuport/indices.h>
#include <cuport/launch.h>
#include <cuport/region.h>
#include <cuport/sized.h>

#include <malloc.h>
#include <memory>
#include <utility>

namespace cuport::detail {

__thread thread_state this_thread;
__thread const recorded_array *newest_array;

namespace {

thread_local const nest *open_on_this_thread = nullptr;

/// Moving data now would undo what the open launch relies on.
void expect_no_open_launch() {
  if (open_on_this_thread != nullptr)
    fail("misuse", "a region is used before the launch acquired on line %d has ended",
         open_on_this_thread->where().line);
}

nest &expect_open(nest *open) {
  if (open == nullptr) {
    user_call::line = {nullptr, 0};
    fail("misuse", "a launch is used although it is false");
  }
  return *open;
}

host_range bytes_from(const volatile void *first, long size) {
  return {address_of(first), address_of(first) + static_cast<address>(most(size, 0))};
}

residency &table_for_host_code() {
  expect_no_open_launch();
  return context::current()->table;
}

} // namespace

nest *open_nest(const kernel_name &name, const nest_shape &shape, const table_argument *arguments,
                int count) noexcept {
  const user_call call(name.where);
  const context_lock lock;
  expect_no_open_launch();
  this_thread.idle_loop = 0;
  footprint touched(arguments, count);
  nest_shape placed = shape;
  placed.sequential &= !is_witnessed(); // so that it cannot stay on the host for its cost
  context *own = place(name.text, placed, touched);
  if (is_witnessed())
    witnessing::placed(name.text, own != nullptr, arguments, count);
  index_facts::settle(own != nullptr ? &touched : nullptr);
  if (own != nullptr) {
    note_offload();
  } else if (residency_has_cost_too_much()) {
    log_event("host", "give up the copies on the GPU, so that small loops need no examining");
    context::current()->clear();
    this_thread.resident = false;
  }
  update_shortcut();
  if (own == nullptr)
    return nullptr;
  auto opened = std::make_unique<nest>(*own, name, shape, std::move(touched));
  open_on_this_thread = opened.get();
  return opened.release();
}

void close_nest(nest &open) noexcept {
  const user_call call(open.where());
  std::unique_ptr<nest> closing(&open);
  open_on_this_thread = nullptr;
  closing->close();
  if (!is_witnessed())
    return;
  const bool succeeded = !closing->gave_up();
  closing.reset();
  release_device(user_call::line);
  witnessing::closed(succeeded);
}

geometry geometry_of(const nest &open) noexcept { return open.shape(); }
cudaStream_t stream_of(const nest &open) noexcept { return open.stream(); }

void *device_pointer(nest *open, const volatile void *host) noexcept {
  const user_call call(expect_open(open).where());
  return host != nullptr ? open->device_pointer(address_of(host)) : nullptr;
}

result_slot slot_of(nest *open, const volatile void *variable) noexcept {
  const user_call call(expect_open(open).where());
  return open->slot_of(address_of(variable));
}

void *workspace_of(nest *open, const volatile void *key) noexcept {
  const user_call call(expect_open(open).where());
  return open->workspace(address_of(key));
}

void fetch_to_host(nest *open, void *host, const void *device, long bytes) noexcept {
  const user_call call(expect_open(open).where());
  open->fetch(bytes_from(host, bytes), device);
}

void adopt_range(nest *open, void *host, const void *device, long bytes) noexcept {
  const user_call call(expect_open(open).where());
  open->adopt(bytes_from(host, bytes), device);
}

void forget_range(nest *open, const void *host, long bytes) noexcept {
  const user_call call(expect_open(open).where());
  open->forget(bytes_from(host, bytes));
}

scratch_memory scratch_of(nest *open, const volatile void *key) noexcept {
  const user_call call(expect_open(open).where());
  return open->scratch(address_of(key));
}

void make_mirror(nest *open, const mirrored_part *parts, int count, bool by_value,
                 void *to) noexcept {
  const user_call call(expect_open(open).where());
  open->mirror(parts, count, by_value, to);
}

unsigned *alarm_of(nest *open) noexcept {
  const user_call call(expect_open(open).where());
  return open->alarm();
}

bool nest_succeeded(nest *open) noexcept {
  const user_call call(expect_open(open).where());
  return open->succeeded();
}

bool next_kernel(nest *open, const kernel_name &name, const nest_shape &shape) noexcept {
  const user_call call(name.where);
  return expect_open(open).next_kernel(name, shape);
}

void next_wave(nest *open, bool launches) noexcept {
  const user_call call(expect_open(open).where());
  open->next_wave(launches);
}

bool next_pass(nest *open) noexcept {
  const user_call call(expect_open(open).where());
  return open->next_pass();
}

bool offer_product(nest *open, const product &wanted) noexcept {
  const user_call call(expect_open(open).where());
  return open->offer(wanted);
}

team_plan teams_of(nest *open) noexcept {
  const user_call call(expect_open(open).where());
  return open->teams();
}

bool outweighs(const argument &array, nest_shape nest) noexcept {
  const bool skips = !is_worth_a_scan(nest, array.end - array.first);
  this_thread.skipped_indices |= skips;
  return skips;
}

value_range examine(question asked, const argument &array, bool is_signed) noexcept {
  constexpr value_range unknown{0, -1, false};
  if (settings().offload == offload_mode::never || array.use == role::guard)
    return unknown;
  const user_call call({nullptr, 0});
  const context_lock lock;
  const std::optional<host_range> bytes =
      range_of_elements(address_of(array.base), array.first, array.end, array.element_size);
  if (!bytes || bytes->empty())
    return {0, -1, bytes.has_value()};
  const index_query query{asked, *bytes, array.element_size, is_signed};
  if (const std::optional<value_range> known = index_facts::recall(query))
    return *known;
  if (!array.bounded && !is_readable(*bytes))
    return unknown;
  if (this_thread.resident)
    table_for_host_code().to_host(*bytes, false);
  log_event("scan", "look through %zu bytes of indices", bytes->size());
  const value_range answer = scan_indices(query);
  note_scan(bytes->size());
  index_facts::propose(query, answer);
  this_thread.trivial_ns = 0; // the next acquire has to settle it, however small its nest
  return answer;
}

void access_on_host(const volatile void *object, size_type size, bool writes, site where) noexcept {
  const user_call call(where);
  const context_lock lock;
  const address first = address_of(object);
  table_for_host_code().access({first, first + size}, writes);
}

void fetch_range(const volatile void *first, size_type size, bool writes, site where) noexcept {
  const user_call call(where);
  const context_lock lock;
  table_for_host_code().to_host(bytes_from(first, static_cast<long>(size)), writes);
}

void discard_range(const volatile void *first, size_type size, site where) noexcept {
  const user_call call(where);
  const context_lock lock;
  // A table remembers where its rows are.
  if (!table_for_host_code().discard(bytes_from(first, static_cast<long>(size))))
    context::current()->clear();
}

bool can_read(const volatile void *first, size_type size) noexcept {
  const user_call call({nullptr, 0});
  return is_readable(bytes_from(first, static_cast<long>(size)));
}

bool is_on_device(const void *first, size_type size) noexcept {
  const context_lock lock;
  return table_for_host_code().count(bytes_from(first, static_cast<long>(size))).on_host * 2 < size;
}

bool is_newer_on_device(const void *first, size_type size) noexcept {
  const context_lock lock;
  return table_for_host_code().count(bytes_from(first, static_cast<long>(size))).on_device * 2 >
         size;
}

void claim_range(const volatile void *first, size_type size) noexcept {
  const user_call call({nullptr, 0});
  const context_lock lock;
  table_for_host_code().claim(bytes_from(first, static_cast<long>(size)));
}

void discard_allocation(const volatile void *first, site where) noexcept {
  discard_range(first, malloc_usable_size(const_cast<void *>(first)), where);
}

void fetch_pending(void *variable, const void *cell, long bytes) noexcept {
  const user_call call({nullptr, 0});
  const context_lock lock;
  expect_no_open_launch();
  context::current()->results.fetch(variable, cell, static_cast<std::size_t>(bytes));
}

void wait_for_device(site where) noexcept {
  const user_call call(where);
  const context_lock lock;
  expect_no_open_launch();
  context &own = *context::current();
  if (!own.transfers.wait_for_all())
    own.clear(); // stops here if anything was lost
}

void sync_host(site where) noexcept {
  const user_call call(where);
  const context_lock lock;
  table_for_host_code().to_host(all_memory, false);
}

void release_device(site where) noexcept {
  const user_call call(where);
  const context_lock lock;
  expect_no_open_launch();
  context::current()->clear();
  this_thread.resident = false;
  ++this_thread.releases;
  update_shortcut();
}

} // namespace cuport::detail
