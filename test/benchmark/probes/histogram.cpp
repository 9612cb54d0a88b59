// Counts ints into 256 bins. The arguments are the number of samples and the number of calls.

#include "samples.h"
#include "timer.h"

#include <cstdlib>
#include <vector>

void count_samples(const std::vector<int> &samples, std::vector<int> &bins) {
  for (std::size_t i = 0; i < samples.size(); ++i)
    ++bins[samples[i]];
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 100001;
  const int calls = argc > 2 ? std::atoi(argv[2]) : 5;
  const std::vector<int> samples = make_samples<int>(n, 256);
  std::vector<int> bins;

  benchmark_mark();
  for (int call = 0; call < calls; ++call) {
    bins.assign(256, 0);
    count_samples(samples, bins);
  }
  benchmark_mark();
  print_checksum(bins);
}
