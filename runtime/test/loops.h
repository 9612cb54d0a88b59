// Small ported loops for the tests. Each returns whether it ran on the device.
#pragma once

namespace test {

/// Adds `amount` to every `step`th element of [first, end), as if each took `work` operations. It
/// exists for char, short, int and double.
template <class Value>
bool add(Value *a, long first, long end, int amount, long step = 1, double work = 1);

bool copy(int *to, const int *from, long n);

} // namespace test
