// What cuport says about each loop, ready to be printed.

#ifndef CUPORT_SUPPORT_REPORT_H
#define CUPORT_SUPPORT_REPORT_H

#include <string>
#include <vector>

namespace cuport {

struct Position {
  std::string File;
  unsigned Line = 0, Column = 0;
};

enum class Placement { Parallel, SequentialOnDevice, Host };

struct ReportNote {
  Position Where;
  std::string Text;
};

struct LoopReport {
  Position Where;
  std::string Function;
  Placement Place = Placement::Host;
  /// "flatten" or "wavefront"; empty for a loop on the host.
  std::string Mapping;
  std::vector<std::string> Kernels;
  /// The diagnostic's stable name, its message, and what the user can change (may be empty).
  std::string Id, Reason, Hint;
  /// The accesses or calls at fault.
  std::vector<ReportNote> Notes;
  /// Whether the loop heads a nest: it is outermost, or the first one that is ported.
  bool HeadsNest = false;
  /// Whether the verdict goes against what the user's pragma says.
  bool Warns = false;
};

} // namespace cuport

#endif
