// What one run of cuport was asked to do.

#ifndef CUPORT_DRIVER_INVOCATION_H
#define CUPORT_DRIVER_INVOCATION_H

#include "Support/Options.h"

#include <optional>
#include <string>
#include <vector>

namespace cuport {

enum class Action { Port, Explain, Build };
enum class ReportFormat { Text, JSON, Dot };

enum class Target {
  GPU,
  Emulation,
  /// The emulation under ThreadSanitizer.
  RaceDetection,
  /// Plain C++ with no runtime, for a result in which nothing was ported.
  Host,
};

struct Invocation {
  Action Do = Action::Port;
  std::vector<std::string> Files;
  /// What follows `--`, if it was given.
  std::optional<std::vector<std::string>> CompilerFlags;
  /// The values of `-p`, `-o` and `--out-root`; empty when not given.
  std::string Database, Output, OutputRoot;
  ReportFormat Format = ReportFormat::Text;
  Target BuildFor = Target::GPU;
  PortOptions Port;
};

} // namespace cuport

#endif
