// Tells what host code can do to memory that may be on the device at the time.

#ifndef CUPORT_ANALYSIS_HOSTEFFECTS_H
#define CUPORT_ANALYSIS_HOSTEFFECTS_H

#include "Analysis/ElementTypes.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"

namespace cuport {

struct HostEffects {
  /// Reads of what the device may write, and writes of what it may hold.
  std::vector<const Expr *> Reads, Writes;
  /// The vectors that it copies; those whose elements it frees; and its temporary ones.
  std::vector<const Expr *> Copied, Replaced, Temporaries;
  /// The vectors whose length it changes, so that their elements may move.
  std::vector<const Expr *> Resized;
  /// The calls, its callees' too, that free memory, pass messages or copy whole arrays, and can
  /// tell the runtime.
  llvm::SetVector<const Expr *> Announced;
  /// Whether it declares a tracked vector, and whether it reads a clock.
  bool Declares = false, ReadsClock = false;
  /// Whether a callee reads such memory, where that cannot be marked.
  bool HiddenReads = false;
  /// Whether it may write unseen, free memory, throw or run unknown code.
  bool Unknown = false;
  /// Whether it calls a function that keeps arrays on the device.
  bool CallsResident = false;

  bool frees() const {
    return Declares || !Replaced.empty() || !Temporaries.empty() || !Resized.empty();
  }
  bool isNone() const {
    return Announced.empty() && Reads.empty() && Writes.empty() && Copied.empty() && !frees() &&
           !ReadsClock && !HiddenReads && !Unknown;
  }
  /// Whether it copies or fills an array in a way that may leave the result on the device.
  bool copies() const;
  void add(const HostEffects &More);
};

class HostEffectFinder {
public:
  HostEffectFinder(ElementTypes Held, ElementTypes Written)
      : Held(std::move(Held)), Written(std::move(Written)) {}

  /// Of the statement's own expressions and declaration, not of the statements inside it.
  HostEffects ownEffects(const Stmt &S);
  HostEffects allEffects(const Stmt &S);
  /// Whether memory that the device may hold dies with V.
  bool owns(const Variable &V) const;
  bool extendsTemporary(const Variable &V) const;
  /// Whether a copy of a T can be made where its vectors are.
  bool canAssign(const Type &T) const;

  const ElementTypes Held, Written;
  /// Whether the text of such a call can be edited.
  std::function<bool(const Expr &)> CanAnnounce = [](const Expr &) { return false; };
  /// The vectors and plain variables whose end can be announced, so that a region may outlast them.
  llvm::SetVector<const Variable *> Tracked;
  /// The functions that mark all their own accesses, so that a caller need not.
  llvm::SetVector<const Function *> Resident;
  /// The functions that launch kernels but expect the host to be current.
  llvm::SetVector<const Function *> Isolated;
  /// The loops that the host finishes after a kernel, and which so expect the same.
  llvm::SetVector<const Stmt *> Searches;

private:
  /// What becomes of a vector that an expression gives.
  enum class Fate { Unknown, Tracked, Borrowed, Emptied };

  void visit(const Expr &E, Fate Of, HostEffects &Into);
  void visitParts(const Expr &E, HostEffects &Into);
  /// False unless E hands on a vector in a way that can be followed.
  bool visitHandover(const Expr &E, Fate Of, HostEffects &Into);
  /// False unless E copies or fills whole arrays that kernels may have written.
  bool visitCopy(const Expr &E, HostEffects &Into);
  /// False unless E changes the length of a vector in a way that can be announced.
  bool noteResize(const Expr &E, HostEffects &Into) const;
  /// False unless the library's call E leaves all arrays alone, but for numbers that can be marked.
  bool noteContained(const Expr &E, HostEffects &Into) const;
  /// Whether the end of a T may matter to an array.
  bool hasDestructor(const Type &T) const;
  void noteAccess(const Expr &Place, bool Writes, HostEffects &Into) const;
  void noteCall(const Function &Callee, HostEffects &Into);

  llvm::DenseMap<const Function *, HostEffects> Summaries;
  unsigned CallDepth = 0;
};

} // namespace cuport

#endif
