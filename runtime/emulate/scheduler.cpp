// Runs a grid on the launching host thread: block after block, and within a block thread after
// thread, both in shuffled order.
//
// A fiber runs threads one after another until one of them waits at a barrier, and only then does
// the next fiber start. So a kernel without barriers costs a call for each thread. When races are
// detected, each thread of a block gets a fiber of its own.
//
// The code that runs on fibers uses no standard container: the linker could pick the port's
// instrumented copy of its functions, and ThreadSanitizer would then report the scheduler itself.
#include "device.h"
#include "fiber.h"
#include "races.h"
#include "shuffle.h"

#include <cuport/alarm.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>

namespace cuport::emulate {

__thread bool in_kernel;
__thread uint3 threadIdx;
__thread uint3 blockIdx;
__thread dim3 blockDim;
__thread dim3 gridDim;
__thread unsigned *armed_flag;

namespace {

constexpr unsigned warp_size = 32;
constexpr unsigned group_size = 8;
constexpr unsigned most_warps = most_threads_per_block / warp_size;

/// Blocks take turns on sets of fibers, about this many in all. Threads that share a fiber are one
/// thread to ThreadSanitizer, so more fibers find more races, and cost more.
constexpr unsigned fibers_for_races = 512;

struct gpu_thread {
  uint3 index;
  unsigned rank;
};

void run_threads();

struct worker {
  fiber stack{run_threads};
  /// Null between threads.
  const gpu_thread *thread = nullptr;
  worker *next_waiting = nullptr;
  /// The last launch whose start this fiber is ordered after.
  std::uint64_t launch = 0;
};

/// Consecutive rounds use alternate slots, since a thread can reach the next round before another
/// has left this one.
struct barrier {
  worker *waiting;
  unsigned arrived;
  unsigned round;
  bool votes[2];
  std::uint64_t tokens[2];
};

/// Allocated for each block, because freeing a token makes ThreadSanitizer forget it.
struct block_barriers {
  barrier of_block;
  barrier of_warp[most_warps];
  barrier of_group[most_threads_per_block / group_size];
};

/// Initialised as a constant and never destroyed, so static constructors and destructors can
/// launch.
struct scheduler {
  bound_kernel kernel;
  std::uint64_t launch;
  std::uint64_t start_token;
  std::uint64_t end_token;
  std::uint64_t fence_token;

  fiber *host;
  /// The launching thread's `threadIdx`. A fiber outlives that thread, so it must not cache this.
  uint3 *thread_index;
  worker *workers[2 * most_threads_per_block];
  worker *running;
  worker *ready[most_threads_per_block];
  unsigned ready_count;

  /// The shuffled order, twice over, so that each block can start anywhere in it.
  gpu_thread order[2 * most_threads_per_block];
  unsigned threads;
  const gpu_thread *unstarted;
  const gpu_thread *order_end;
  unsigned finished;
  bool abandoned;
  block_barriers *barriers;
  const void *offered[most_threads_per_block];
};

scheduler state;
std::mutex one_grid_at_a_time;

void run_threads() {
  worker &self = *state.running;
  for (;;) {
    if (self.launch != state.launch)
      races::acquire(&state.start_token);
    self.launch = state.launch;
    do {
      self.thread = state.unstarted++;
      *state.thread_index = self.thread->index;
      state.kernel.run(state.kernel.closure);
      ++state.finished;
    } while (!races::detected && state.unstarted != state.order_end);
    self.thread = nullptr;
    races::release(&state.end_token);
    self.stack.switch_to(*state.host);
  }
}

bool wait_at(barrier &point, unsigned expected, bool vote) {
  worker &self = *state.running;
  const unsigned slot = point.round % 2;
  point.votes[slot] = vote || (point.arrived != 0 && point.votes[slot]);
  self.next_waiting = point.waiting;
  point.waiting = &self;
  if (++point.arrived == expected) {
    for (; point.waiting != nullptr; point.waiting = point.waiting->next_waiting)
      state.ready[state.ready_count++] = point.waiting;
    point.arrived = 0;
    ++point.round;
  }
  races::release(&point.tokens[slot]);
  races::release(&state.end_token); // the launch may be abandoned while this thread waits
  self.stack.switch_to(*state.host);
  races::acquire(&point.tokens[slot]);
  return point.votes[slot];
}

void resume(worker &next) {
  state.running = &next;
  state.host->switch_to(next.stack);
}

/// Frees the fibers that an abandoned launch left in the middle of a thread.
void restart_unfinished(worker *const *first, worker *const *end) {
  for (; first != end; ++first) {
    if ((*first)->thread == nullptr)
      continue;
    (*first)->stack.restart();
    (*first)->thread = nullptr;
  }
  state.ready_count = 0;
}

void run_block(worker **workers) {
  const auto barriers = std::make_unique<block_barriers>();
  state.barriers = barriers.get();
  state.unstarted = state.order + random_below(state.threads);
  state.order_end = state.unstarted + state.threads;
  state.finished = 0;
  worker **const first_worker = workers;
  for (; state.unstarted != state.order_end && !state.abandoned; ++workers) {
    if (*workers == nullptr)
      *workers = new worker;
    resume(**workers);
  }
  while (state.ready_count != 0 && !state.abandoned) {
    worker *&chosen = state.ready[random_below(state.ready_count)];
    worker &next = *chosen;
    chosen = state.ready[--state.ready_count];
    threadIdx = next.thread->index;
    resume(next);
  }
  if (state.abandoned)
    restart_unfinished(first_worker, workers);
  else if (state.finished != state.threads)
    stop("some threads of a block wait at a barrier that the others never reach");
}

uint3 position_in(dim3 size, std::uint64_t rank) {
  return {static_cast<unsigned>(rank % size.x), static_cast<unsigned>(rank / size.x % size.y),
          static_cast<unsigned>(rank / size.x / size.y)};
}

void shuffle_threads(dim3 block) {
  state.threads = block.x * block.y * block.z;
  for (unsigned rank = 0; rank < state.threads; ++rank) {
    state.order[rank] = {position_in(block, rank), rank};
    std::swap(state.order[rank], state.order[random_below(rank + 1)]);
  }
  std::copy_n(state.order, state.threads, state.order + state.threads);
}

} // namespace

void run_grid(const configuration &shape, const bound_kernel &kernel) {
  const std::lock_guard lock(one_grid_at_a_time);
  fiber host;
  state.host = &host;
  state.kernel = kernel;
  state.thread_index = &threadIdx;
  ++state.launch;
  state.abandoned = false;
  armed_flag = nullptr;
  gridDim = shape.grid;
  blockDim = shape.block;
  shuffle_threads(shape.block);

  const std::uint64_t blocks = std::uint64_t(gridDim.x) * gridDim.y * gridDim.z;
  const unsigned fiber_sets = races::detected ? std::max(2U, fibers_for_races / state.threads) : 1;
  shuffled_numbers block_order(blocks);
  races::exempt_shared_memory();
  races::release(&state.start_token);
  in_kernel = true;
  for (std::uint64_t turn = 0; turn < blocks && !state.abandoned; ++turn) {
    blockIdx = position_in(gridDim, block_order.next());
    run_block(state.workers + turn % fiber_sets * state.threads);
  }
  in_kernel = false;
  races::acquire(&state.end_token);
  state.host = nullptr;
}

void abandon_launch() {
  if (!in_kernel)
    stop("the statements of a CUPORT_FAIL returned");
  if (armed_flag == nullptr)
    stop("a thread fails in a kernel that has not armed an alarm");
  state.abandoned = true;
  races::release(&state.end_token);
  state.running->stack.switch_to(*state.host);
  __builtin_unreachable();
}

bool block_barrier(bool vote) { return wait_at(state.barriers->of_block, state.threads, vote); }

const void *const *warp_barrier(const void *mine, unsigned mask) {
  const unsigned rank = state.running->thread->rank;
  const unsigned first_lane = rank - rank % warp_size;
  const unsigned rest = state.threads - first_lane;
  if (mine != nullptr) {
    if (rest < warp_size)
      stop("a reduction needs a block of whole warps");
    state.offered[rank] = mine;
  }
  if (mask == ~0U)
    wait_at(state.barriers->of_warp[rank / warp_size], rest < warp_size ? rest : warp_size, false);
  else if (mask == ((1U << group_size) - 1) << (rank % warp_size / group_size * group_size))
    wait_at(state.barriers->of_group[rank / group_size], group_size, false);
  else
    stop("a warp's mask must name all its lanes, or the caller's eight");
  return state.offered + first_lane;
}

void fence() {
  races::release(&state.fence_token);
  races::acquire(&state.fence_token);
}

} // namespace cuport::emulate
