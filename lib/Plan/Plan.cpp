#include "Plan/Plan.h"

#include <cmath>

namespace cuport {

const Node *Axis::around(const Node &N) const {
  const auto Found = llvm::find_if(Loops, [&](const Node *L) { return N.isInside(*L); });
  return Found == Loops.end() ? nullptr : *Found;
}

Poly Wavefront::outerPart(const Loop &Outer) const {
  return *Outer.Counter * Poly(Skew * Outer.step()) +
         (Middle ? *Middle->Counted->Counter * Poly(MiddleSkew * Middle->Counted->step()) : 0);
}

std::vector<const Expr *> Fold::places() const {
  std::vector All(ByKey ? 0 : 1, Target);
  llvm::append_range(All, Companions);
  return All;
}

bool TeamStep::leaderWrites() const {
  return Leads || llvm::any_of(Folds, [](const Fold &Each) { return !Each.Uses.empty(); });
}

unsigned TeamStep::words() const {
  unsigned Words = 0;
  // A choice also keeps its position.
  for (const Fold &Each : Folds)
    Words += Each.Companions.empty() ? 1 : 2 + Each.Companions.size();
  return Words;
}

bool TeamStep::isAlike(const TeamStep &Other) const {
  const auto Key = [](const TeamStep &Step) {
    return std::tuple(Step.At->Where.Begin, Step.Shares, Step.Splits, Step.Calls.size(),
                      Step.HoistsCalls, Step.MayPause, Step.Leads, Step.Except != nullptr);
  };
  return Key(*this) == Key(Other) &&
         llvm::equal(Folds, Other.Folds,
                     [](const Fold &A, const Fold &B) {
                       return A.Target->Where.Begin == B.Target->Where.Begin;
                     }) &&
         llvm::equal(Calls, Other.Calls,
                     [](const Expr *A, const Expr *B) { return A->Where.End == B->Where.End; });
}

const TeamStep *Team::stepAt(unsigned Offset) const {
  const auto Found =
      llvm::find_if(Steps, [&](const TeamStep &Step) { return Step.At->Where.Begin == Offset; });
  return Found == Steps.end() ? nullptr : &*Found;
}

const Axis *Kernel::axisOf(const Node &N) const {
  for (const Axis &A : Axes)
    if (llvm::is_contained(A.Loops, &N))
      return &A;
  return Wave && llvm::is_contained(Wave->Inner.Loops, &N) ? &Wave->Inner : nullptr;
}

bool Kernel::runs(unsigned Offset) const {
  // A lambda from before the nest is in every kernel.
  return !Nodes[0]->Source->Where.contains(Offset) || llvm::any_of(Nodes, [&](const Node *N) {
    return (N->Counted ? N->Source->Header : N->Source->Where).contains(Offset);
  });
}

double Work::fixedPart() const {
  double Product = Scale * std::pow(UnknownTrips, Rows.size());
  for (const Poly &Factor : Factors)
    Product *= static_cast<double>(knownValue(Factor).value_or(1));
  return Product;
}

const Function &NestPlan::functionOf(const Stmt &S) const {
  const auto Holder =
      llvm::find_if(Code.Callees, [&](const Function *F) { return contains(*F->Body, S); });
  return Holder == Code.Callees.end() ? *In : **Holder;
}

const Capture *NestPlan::capture(const Object &Source) const {
  const auto Found = llvm::find_if(Captures, [&](const Capture &C) { return C.Source == &Source; });
  return Found == Captures.end() ? nullptr : &*Found;
}

std::optional<int64_t> fixedThreads(const Kernel &K) {
  int64_t Threads = 1;
  for (const Axis &A : K.Axes) {
    const std::optional<int64_t> Distance = knownValue(A.Distance);
    if (!Distance || A.loop().Stride || *Distance > INT32_MAX || Threads > INT32_MAX)
      return std::nullopt;
    Threads *= std::max<int64_t>(0, (*Distance - 1) / std::abs(A.loop().step()) + 1);
  }
  return Threads;
}

const ArrayUse *NestPlan::use(const Object &Array) const {
  const auto Found =
      llvm::find_if(Deps.Arrays, [&](const ArrayUse &Use) { return Use.Array == &Array; });
  return Found == Deps.Arrays.end() ? nullptr : &*Found;
}

const Sharing *NestPlan::sharing(const Capture &C) const {
  const auto *Found = C.Use ? Shared.find(C.Use->Array) : Shared.end();
  return Found == Shared.end() ? nullptr : &Found->second;
}

bool NestPlan::reduces() const {
  return !Results.empty() ||
         llvm::any_of(Shared, [](const auto &Each) { return Each.second.Is == Sharing::Own; });
}

bool PortPlan::keeps(const Respelling &Call) const {
  if (Call.Hoists && llvm::any_of(Transfers.Steps, [&](const Transfer &Step) {
        return Call.Where.contains(Step.At->Where.Begin);
      }))
    return true;
  const auto Next = llvm::partition_point(
      Nests, [&](const auto &Nest) { return Nest->Source->Where.Begin < Call.Where.Begin; });
  if (Next != Nests.end() && Call.Where.contains((*Next)->Source->Where.Begin))
    return true;
  return llvm::any_of(Nests, [&](const auto &Nest) {
    return Nest->Source->Where.contains(Call.Where.Begin) ||
           llvm::any_of(Nest->Code.Callees, [&](const Function *F) {
             return F->Body->Where.contains(Call.Where.Begin);
           });
  });
}

const char *nameOf(Transfer::Kind Is) {
  constexpr const char *Names[] = {
      "region",        "resume",         "sync",         "release",   "host_read", "host_write",
      "host_read_all", "host_write_all", "wait",         "discard",   "expiring",  "keep",
      "freeing",       "message",        "reallocating", "assigning", "bytes",     "copy_of"};
  return Names[Is];
}

const Pragma *findPragma(const Program &Prog, const Stmt &Loop, Pragma::Kind Is) {
  const auto Found = llvm::find_if(Prog.Facts.Pragmas, [&](const Pragma &P) {
    return P.Target == Loop.Where.Begin && P.Is == Is;
  });
  return Found == Prog.Facts.Pragmas.end() ? nullptr : &*Found;
}

} // namespace cuport
