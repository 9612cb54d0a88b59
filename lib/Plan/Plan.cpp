#include "Plan/Plan.h"

namespace cuport {

const Node *Axis::around(const Node &N) const {
  const auto Found = llvm::find_if(Loops, [&](const Node *L) { return N.isInside(*L); });
  return Found == Loops.end() ? nullptr : *Found;
}

const Axis *Kernel::axisOf(const Node &N) const {
  for (const Axis &A : Axes)
    if (llvm::is_contained(A.Loops, &N))
      return &A;
  return Wave && llvm::is_contained(Wave->Inner.Loops, &N) ? &Wave->Inner : nullptr;
}

bool Kernel::runs(unsigned Offset) const {
  return llvm::any_of(Nodes, [&](const Node *N) {
    return (N->Counted ? N->Source->Header : N->Source->Where).contains(Offset);
  });
}

const Capture *NestPlan::capture(const Object &Source) const {
  const auto Found = llvm::find_if(Captures, [&](const Capture &C) { return C.Source == &Source; });
  return Found == Captures.end() ? nullptr : &*Found;
}

const char *nameOf(Transfer::Kind Is) {
  constexpr const char *Names[] = {"region",  "resume",    "sync",
                                   "release", "host_read", "host_write"};
  return Names[Is];
}

std::string freshName(const std::string &Base, std::set<std::string, std::less<>> &Taken) {
  std::string Name = Base;
  for (unsigned Number = 2; !Taken.insert(Name).second; ++Number)
    Name = Base + "_" + std::to_string(Number);
  return Name;
}

} // namespace cuport
