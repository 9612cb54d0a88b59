// Writes the two halves of a ported nest. KernelLoops.cpp has the loops of a kernel, Parameters.cpp
// what it takes and hands back, Kernel.cpp and TreeKernel.cpp the functions around them, and
// Launch.cpp what stands in place of the nest.

#ifndef CUPORT_EMIT_WRITER_H
#define CUPORT_EMIT_WRITER_H

#include "Emit/Formula.h"
#include "Emit/Rewriter.h"
#include "Emit/Style.h"
#include "Plan/Plan.h"

namespace cuport {

using Lines = std::vector<std::string>;

/// Base, or something like it that the file does not use.
std::string fresh(const Program &Prog, const std::string &Base);
/// `c` for `c[i*n + j]`, to begin the name of a variable that stands in for it.
std::string stemOf(const Expr &Element);

struct NestWriter {
  const Program &Prog;
  const Style &Look;
  const NestPlan &Plan;
  /// The nest's text as the host and the device read it.
  const Rewriter &Source;
  bool KeepFallback;

  std::string fresh(const std::string &Base) const { return cuport::fresh(Prog, Base); }
  /// The launch object.
  std::string launch() const { return fresh(Prog.Facts.Identifiers.contains("d") ? "dev" : "d"); }
  /// Whether one function holds the loops, for both the kernel and the host to call.
  bool sharesBody() const { return KeepFallback && !Plan.KeepsOriginal; }
  /// Whether the host runs the user's own text.
  bool keepsText() const {
    return (KeepFallback && Plan.KeepsOriginal) || Plan.MayFail || Plan.searches();
  }
  std::string typeName(const Type &T, const std::string &Name = "") const {
    return declare(T, Name, Plan.In);
  }
  /// A loop or branch, at no indentation.
  std::string compound(const std::string &Header, const Lines &Body, bool Braces) const;
};

/// Writes formulas as a kernel must, and remembers what it has to be given for them.
class KernelNames {
public:
  explicit KernelNames(const NestPlan &Plan);
  KernelNames(const KernelNames &) = delete;

  std::string spell(const Object &O);

  const FormulaWriter Formula;
  llvm::SetVector<const Capture *> Used;
  llvm::SetVector<const Symbol *> Aliased;

private:
  const NestPlan &Plan;
};

struct KernelLoops {
  /// At no indentation.
  std::string Text;
  /// True in the thread that runs the last iteration.
  std::string IsLast;
};

/// A parameter of a kernel, in each place where it is written.
struct KernelParameter {
  std::string Name, InKernel;
  /// Its declaration in the kernel of a member function, which cannot name the class's types.
  std::string InTemplate;
  std::string FromLaunch;
  /// Unless the shared body does without it: its declaration there, and the two callers' arguments.
  std::string InBody = {}, FromKernel = {}, FromHost = {};
};

/// All of a kernel but its loops.
struct KernelFrame {
  std::vector<KernelParameter> Parameters;
  /// The parameters and arguments of that kernel's template.
  Lines TypeParameters, TypeArguments;
  /// The types that the function can name and its class cannot, each with a spelling that it can,
  /// if any.
  std::map<std::string, std::string> LateTypes;
  /// The statements that only the kernel runs, around all the rest; and those before the loops.
  Lines Before, After, Unpacked, Locals;
  /// The starts of calls whose last argument is a lambda that holds the rest.
  Lines Around;
};

struct KernelText {
  const Kernel *Planned = nullptr;
  std::vector<KernelParameter> Parameters;
  /// What the launch and the host call, with any template arguments.
  std::string Entry, Body, Continuation;
  /// The functions, ready to go at namespace scope, and what goes into the class.
  std::string Definitions, Member;
  /// A template parameter that it needs, but whose argument a kernel cannot take.
  std::string Unpassable;
};

KernelLoops writeLoops(const NestWriter &W, const Kernel &K, KernelNames &Names);
KernelFrame writeFrame(const NestWriter &W, const Kernel &K, const KernelLoops &Loops,
                       KernelNames &Names);
KernelText writeKernel(const NestWriter &W, const Kernel &K);
KernelText writeTreeKernel(const NestWriter &W, const Kernel &K);
/// The variable that takes what a tree's first call returns; empty if that is nothing.
std::string treeValue(const NestWriter &W);
/// At no indentation.
std::string writeLaunch(const NestWriter &W, const LaunchSite &Site,
                        llvm::ArrayRef<KernelText> Kernels);

/// The most iterations of A. Unless Clamped, the text may be negative where there are none.
std::string tripsOf(const Axis &A, const FormulaWriter &Formula, bool Clamped);
/// The step of L, under the user's name for it.
std::string stepOf(const Loop &L, const FormulaWriter &Formula);
/// The variable in which a thread notes where, or with what key, it last made the choice U.
std::string choiceName(const NestWriter &W, const Update &U, const char *Suffix);
/// A thread's first value in a reduction, or empty if that is the variable's own; and the member of
/// `cuport::result` that takes its last.
std::pair<std::string, std::string> reductionWords(Update::Kind Is);
/// The declaration that gives C, an array that is scratch space, its user's name. Own is the span
/// to use, unless IsLast holds.
std::string bindScratch(const NestWriter &W, const Capture &C, const std::string &Own,
                        const std::string &IsLast);
/// The vectors inside mirrors that are scratch space, and the statement that leads one of them to
/// Own.
std::vector<const Object *> scratchMembers(const NestPlan &Plan);
std::string redirectScratch(const NestWriter &W, const Object &Member, const std::string &Own,
                            const std::string &IsLast);

/// The parameter that a scan runs on.
std::string scanName(const NestWriter &W, const Scan &S);

} // namespace cuport

#endif
