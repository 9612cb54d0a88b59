#include <cuport/span.h>

#include <stdexcept>
#include <string>

void cuport::detail::throw_out_of_range(size_type index, size_type size) {
  // In libstdc++'s words, since a program may print them.
  throw std::out_of_range("vector::_M_range_check: __n (which is " + std::to_string(index) +
                          ") >= this->size() (which is " + std::to_string(size) + ")");
}
