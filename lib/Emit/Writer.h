// Writes the two halves of a ported nest. KernelLoops.cpp has the loops of a kernel, Kernel.cpp the
// functions around them, and Launch.cpp what stands in place of the nest.

#ifndef CUPORT_EMIT_WRITER_H
#define CUPORT_EMIT_WRITER_H

#include "Emit/Formula.h"
#include "Emit/Rewriter.h"
#include "Emit/Style.h"
#include "Plan/Plan.h"

namespace cuport {

struct NestWriter {
  const Program &Prog;
  const Style &Look;
  const NestPlan &Plan;
  /// The nest's text as the host and the device read it.
  const Rewriter &Source;
  bool KeepFallback;
  /// The names of the launch object and of the counter of waves.
  std::string Launch, Wave;

  /// Whether one function holds the loops, for both the kernel and the host to call.
  bool sharesBody() const { return KeepFallback && !Plan.KeepsOriginal; }
  /// Whether the host runs the user's own text.
  bool keepsText() const { return KeepFallback && Plan.KeepsOriginal; }
  std::string entryOf(const Kernel &K) const { return K.Name + (sharesBody() ? "_kernel" : ""); }
};

/// A parameter of a kernel, in each place where it is written.
struct KernelParameter {
  std::string InKernel, InBody;
  /// What the launch passes, what the kernel passes to the shared body, and what the host does.
  std::string FromLaunch, FromKernel, FromHost;
};

struct KernelText {
  const Kernel *Planned = nullptr;
  std::vector<KernelParameter> Parameters;
  /// The functions, ready to go at namespace scope.
  std::string Definitions;
};

struct KernelLoops {
  /// At no indentation.
  std::string Text;
  /// True in the thread that runs the last iteration.
  std::string IsLast;
  /// The captures that formulas in the text use.
  llvm::SetVector<const Capture *> InFormulas;
};

KernelLoops writeLoops(const NestWriter &W, const Kernel &K);
KernelText writeKernel(const NestWriter &W, const Kernel &K);
/// At no indentation.
std::string writeLaunch(const NestWriter &W, const LaunchSite &Site,
                        llvm::ArrayRef<KernelText> Kernels);

/// The step of L, under the user's name for it.
std::string stepOf(const Loop &L);

} // namespace cuport

#endif
