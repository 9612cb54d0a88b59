#include "fiber.h"

#include "device.h"
#include "races.h"

#include <algorithm>
#include <cstddef>
#include <sys/mman.h>

namespace cuport::emulate {
namespace {

/// Twice the local memory that CUDA allows a thread. Only the pages in use cost anything.
constexpr std::size_t stack_size = std::size_t(1) << 20;
constexpr std::size_t guard_size = std::size_t(64) << 10;

char *new_stack() {
  void *memory = mmap(nullptr, guard_size + stack_size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory, guard_size, PROT_NONE) != 0)
    stop("no memory for the stack of an emulated thread");
  return static_cast<char *>(memory) + guard_size;
}

} // namespace

fiber::fiber() : identity_(races::current_identity()) {}

fiber::fiber(void (*body)()) : body_(body), stack_(new_stack()), identity_(races::new_identity()) {
  aim_at_body();
}

void fiber::restart() {
  races::drop_identity(identity_);
  identity_ = races::new_identity();
  aim_at_body();
}

#ifdef CUPORT_EMULATE_UCONTEXT

void fiber::aim_at_body() {
  getcontext(&context_);
  context_.uc_stack.ss_sp = stack_;
  context_.uc_stack.ss_size = stack_size;
  makecontext(&context_, body_, 0);
}

void fiber::switch_to(fiber &next) {
  races::assume(next.identity_);
  swapcontext(&context_, &next.context_);
}

#else

/// Pushes the registers that a callee must preserve, changes stacks, and pops the other side's.
extern "C" void cuport_switch_stacks(void **save, void *load);
asm(R"(
  .pushsection .text
  .globl cuport_switch_stacks
  .hidden cuport_switch_stacks
  .type cuport_switch_stacks, @function
cuport_switch_stacks:
  .irp saved, rbp, rbx, r12, r13, r14, r15
  push %\saved
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp saved, r15, r14, r13, r12, rbx, rbp
  pop %\saved
  .endr
  ret
  .size cuport_switch_stacks, . - cuport_switch_stacks
  .popsection
)");

void fiber::aim_at_body() {
  // Stacks start at different offsets, or their tops would all compete for the same cache sets.
  static std::size_t made = 0;
  void **top = reinterpret_cast<void **>(stack_ + stack_size - made++ % 64 * 320);
  // As if `body` had been called from address 0, with six zeroed registers saved below.
  std::fill(top - 8, top, nullptr);
  top[-2] = reinterpret_cast<void *>(body_);
  stack_pointer_ = static_cast<void *>(top - 8);
}

void fiber::switch_to(fiber &next) {
  races::assume(next.identity_);
  cuport_switch_stacks(&stack_pointer_, next.stack_pointer_);
}

#endif

} // namespace cuport::emulate
