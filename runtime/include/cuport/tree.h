// Divide and conquer. A block runs each call, as a team, and launches its own calls as children:
//
//   __device__ long halve_call(const cuport::tree &team, double *data, int lo, int hi) {
//     ...
//     const long left = team.fork(halve_call, data, lo, mid);
//     const long right = team.fork(halve_call, data, mid, hi);
//     if (team.paused()) return {};
//     return left + right;
//   }
//   __global__ void halve_kernel(cuport::tree team, double *data, int lo, int hi) {
//     team.run(halve_kernel, halve_call, data, lo, hi);
//   }
//
// A parent cannot wait for its children. So a tail launch replays the call, as <cuport/team.h> does
// after a pause, and this time each fork gives what its child returned.
#pragma once

#include <cuport/team.h>

#include <type_traits>

namespace cuport {
namespace detail {

template <class Value> struct exactly {
  using type = Value;
};

} // namespace detail

class tree : public team {
public:
  /// Nothing is deduced from an argument of this type, so it converts as in any call.
  template <class Value> using given = typename detail::exactly<Value>::type;

  tree(const detail::team_plan &plan, cuport::alarm alarm, void *result)
      : team(plan), alarm_(alarm), result_(result) {}

  /// The whole body of `kernel`.
  template <class Value, class... Parameters>
  __device__ __forceinline__ void run(void (*kernel)(tree, Parameters...),
                                      Value (*call)(const tree &, Parameters...),
                                      given<Parameters>... arguments) {
    if (!begin())
      return;
    kernel_ = reinterpret_cast<void (*)()>(kernel);
    if constexpr (std::is_void_v<Value>) {
      call(*this, arguments...);
      if (state_.stage != detail::team_stage::paused)
        return;
    } else if (const Value value = call(*this, arguments...); !launched_) {
      if (state_.iteration != 0)
        keep(state_.iteration, value);
      else if (threadIdx.x == 0)
        *static_cast<Value *>(result_) = value;
      return;
    }
    if (!launch<Parameters...>(state_.iteration, detail::team_pass::continuation, arguments...))
      detail::raise_alarm();
  }

  /// A recursive call. Its value is zero until `paused` has been false. Below the first levels, or
  /// if its launch fails, this block makes the call itself.
  template <class Value, class... Parameters>
  __device__ __forceinline__ Value fork(Value (*call)(const tree &, Parameters...),
                                        given<Parameters>... arguments) const {
    const unsigned long first_child = state_.iteration * state_.plan.forks + 1;
    if (state_.plan.is_paused == nullptr ||
        first_child + state_.plan.forks > detail::most_tree_launches) {
      const descent below(*this);
      return call(*this, arguments...);
    }
    const unsigned long child = first_child + made_++;
    if (state_.stage == detail::team_stage::replaying) {
      if constexpr (!std::is_void_v<Value>)
        return detail::load_words<Value>(&returned(child));
    } else if (launch<Parameters...>(child, detail::team_pass::first, arguments...)) {
      launched_ = true;
    } else if constexpr (const descent below(*this); std::is_void_v<Value>) {
      call(*this, arguments...);
    } else {
      const Value value = call(*this, arguments...);
      keep(child, value);
      return value;
    }
    return Value();
  }

  /// Follows the last fork. True if the call is to be left at once, for its continuation.
  __device__ __forceinline__ bool paused() const {
    if (levels_ != 0)
      return false;
    state_.stage = launched_ ? detail::team_stage::paused : detail::team_stage::running;
    return launched_;
  }

private:
  /// While it lasts the block runs a call of its own, which keeps nothing and launches nothing.
  class descent {
  public:
    __device__ __forceinline__ explicit descent(const tree &from)
        : from_(from), is_paused_(from.state_.plan.is_paused), word_(from.state_.word) {
      check_depth(from.levels_++);
      from.state_.plan.is_paused = nullptr;
      __syncthreads();
    }
    descent(const descent &) = delete;
    descent &operator=(const descent &) = delete;
    __device__ __forceinline__ ~descent() {
      __syncthreads();
      --from_.levels_;
      from_.state_.plan.is_paused = is_paused_;
      from_.state_.word = word_;
    }

  private:
    const tree &from_;
    bool *is_paused_;
    unsigned word_;
  };

  /// False if another call has failed.
  __device__ __forceinline__ bool begin() {
    alarm_.attach();
#if defined(__CUDA_ARCH__) || defined(CUPORT_EMULATE)
    if (__syncthreads_or(detail::is_raised(alarm_.flag) ? 1 : 0) != 0)
      return false;
#endif
    state_.width = detail::tree_block;
    state_.rank = threadIdx.x;
    state_.has_outer = true;
    if (state_.plan.pass == detail::team_pass::continuation)
      state_.stage = detail::team_stage::replaying;
    else if (state_.plan.is_paused != nullptr && threadIdx.x == 0)
      state_.plan.pauses[state_.iteration].loop = ~0U; // a replay goes past every loop
    return true;
  }

  __device__ detail::team_word &returned(unsigned long call) const {
    return state_.plan.totals[(call + 1) * state_.plan.words - 1];
  }

  template <class Value> __device__ void keep(unsigned long call, Value value) const {
    if (threadIdx.x == 0)
      detail::store_words(&returned(call), value);
  }

  /// Tells all threads whether the launch was made.
  template <class... Parameters>
  __device__ __forceinline__ bool launch(unsigned long call, detail::team_pass pass,
                                         Parameters... arguments) const {
    __syncthreads(); // the child sees only what its launcher has seen
    bool made = false;
    if (threadIdx.x == 0) {
      tree next = *this;
      next.state_ = {state_.plan};
      next.state_.plan.pass = pass;
      next.state_.iteration = call;
      next.made_ = 0;
      next.launched_ = false;
      const auto kernel = reinterpret_cast<void (*)(tree, Parameters...)>(kernel_);
      cudaStream_t stream =
          pass == detail::team_pass::first ? cudaStreamFireAndForget : cudaStreamTailLaunch;
#ifdef CUPORT_EMULATE
      kernel *emulate::launch(1, detail::tree_block, 0, stream)(next, arguments...);
#else
      kernel<<<1, detail::tree_block, 0, stream>>>(next, arguments...);
#endif
      made = cudaGetLastError() == cudaSuccess;
      if (made)
        atomicAdd(state_.plan.child_launches, 1ULL);
    }
    return __syncthreads_or(made ? 1 : 0) != 0;
  }

  cuport::alarm alarm_;
  void *result_;
  void (*kernel_)() = nullptr;
  /// The forks of this call so far, and whether any became a child.
  mutable unsigned made_ = 0;
  mutable bool launched_ = false;
  /// The calls under way that this block has made itself.
  mutable int levels_ = 0;
};

/// The kernel's first parameter, for a shape with `forks`. `value` is listed under `last`.
inline tree tree_of(const launch &active) { return {active.teams(), active.alarm(), nullptr}; }

template <class Value> tree tree_of(const launch &active, Value &value) {
  return {active.teams(), active.alarm(), active.result(value).slot.value};
}

} // namespace cuport
