#include "loops.h"

#include <cuport/cuport.h>

template <class Value>
static __host__ __device__ void add_i(Value *a, long first, long end, long step, int amount) {
  for (long i : cuport::grid_x(first, end, step))
    a[i] = static_cast<Value>(a[i] + amount);
}
template <class Value>
static __global__ void add_i_kernel(Value *a, long first, long end, long step, int amount) {
  add_i(a, first, end, step, amount);
}

template <class Value>
bool test::add(Value *a, long first, long end, int amount, long step, double work) {
  cuport::region gpu;
  auto d = gpu.acquire("add", cuport::shape(cuport::trips(first, end, step)).work(work),
                       cuport::update(a, first, end));
  if (d)
    add_i_kernel<Value><<<d.grid, d.block, 0, d.stream>>>(d(a), first, end, step, amount);
  else
    add_i(a, first, end, step, amount);
  return static_cast<bool>(d);
}

template bool test::add(char *, long, long, int, long, double);
template bool test::add(short *, long, long, int, long, double);
template bool test::add(int *, long, long, int, long, double);
template bool test::add(double *, long, long, int, long, double);

static __host__ __device__ void copy_i(int *to, const int *from, long n) {
  for (long i : cuport::grid_x(0, n))
    to[i] = from[i];
}
static __global__ void copy_i_kernel(int *to, const int *from, long n) { copy_i(to, from, n); }

bool test::copy(int *to, const int *from, long n) {
  cuport::region gpu;
  auto d = gpu.acquire("copy", cuport::shape(n), cuport::write(to, 0, n), cuport::read(from, 0, n));
  if (d)
    copy_i_kernel<<<d.grid, d.block, 0, d.stream>>>(d(to), d(from), n);
  else
    copy_i(to, from, n);
  return static_cast<bool>(d);
}
