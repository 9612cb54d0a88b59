// A verdict as data: which entry of Diagnostics.def, its arguments, and the places it points at.

#ifndef CUPORT_SUPPORT_DIAGNOSTICS_H
#define CUPORT_SUPPORT_DIAGNOSTICS_H

#include <string>
#include <vector>

namespace cuport {

enum class Diag {
#define CUPORT_DIAG(Name, Id, Message, Hint) Name,
#include "Support/Diagnostics.def"
};

struct Note {
  unsigned Offset = 0; ///< In the file being ported.
  std::string Text;
};

struct Diagnostic {
  Diag Kind;
  std::vector<std::string> Arguments = {};
  std::vector<Note> Notes = {};

  std::string id() const;
  std::string message() const;
  std::string hint() const;
};

} // namespace cuport

#endif
