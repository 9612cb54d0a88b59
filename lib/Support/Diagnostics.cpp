#include "Support/Diagnostics.h"

#include "llvm/Support/FormatVariadic.h"

namespace cuport {
namespace {

struct Entry {
  const char *Id, *Message, *Hint;
};

constexpr Entry Table[] = {
#define CUPORT_DIAG(Name, Id, Message, Hint) {Id, Message, Hint},
#include "Support/Diagnostics.def"
};

std::string fill(const char *Format, std::vector<std::string> Arguments) {
  Arguments.resize(4);
  return llvm::formatv(/*Validate=*/false, Format, Arguments[0], Arguments[1], Arguments[2],
                       Arguments[3]);
}

} // namespace

std::string Diagnostic::id() const { return Table[static_cast<int>(Kind)].Id; }
std::string Diagnostic::message() const {
  return fill(Table[static_cast<int>(Kind)].Message, Arguments);
}
std::string Diagnostic::hint() const { return fill(Table[static_cast<int>(Kind)].Hint, Arguments); }

} // namespace cuport
