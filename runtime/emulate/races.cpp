// Only in the build that detects races.
#include "races.h"

#include <cstddef>
#include <link.h>

// NOLINTNEXTLINE(readability-identifier-naming): ThreadSanitizer exports it, in no header.
extern "C" void AnnotateBenignRaceSized(const char *file, int line, const volatile void *memory,
                                        std::size_t size, const char *description);

namespace cuport::emulate::races {
namespace {

int exempt_thread_locals(dl_phdr_info *module, std::size_t /*size*/, void * /*data*/) {
  for (int index = 0; index < module->dlpi_phnum; ++index)
    if (module->dlpi_phdr[index].p_type == PT_TLS && module->dlpi_tls_data != nullptr)
      AnnotateBenignRaceSized(__FILE__, __LINE__, module->dlpi_tls_data,
                              module->dlpi_phdr[index].p_memsz, "__shared__");
  return 0;
}

} // namespace

void exempt_shared_memory() {
  static thread_local bool done = false;
  if (!done)
    dl_iterate_phdr(exempt_thread_locals, nullptr);
  done = true;
}

} // namespace cuport::emulate::races
