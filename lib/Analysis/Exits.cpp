#include "Analysis/Exits.h"

#include "IR/Walk.h"

#include "llvm/ADT/STLExtras.h"

namespace cuport {
namespace {

/// False if S has a jump out of the loop that does not end a branch.
bool collect(const Stmt &S, bool BreakLeaves, bool IsBranch, std::vector<const Stmt *> &Found) {
  const auto Leaves = [&](const Stmt &Each) {
    return Each.Is == Stmt::Return || (BreakLeaves && Each.Is == Stmt::Break);
  };
  const std::vector<const Stmt *> Parts = statementsOf(S);
  if (IsBranch && !Parts.empty() && Leaves(*Parts.back()) && S.Where.editable() &&
      !findJump(S, Stmt::Continue)) {
    Found.push_back(&S);
    return true;
  }
  return !Leaves(S) && llvm::all_of(S.Children, [&](const Stmt *Child) {
    return collect(*Child, BreakLeaves && !S.IsLoop && S.Is != Stmt::Switch, S.Is == Stmt::If,
                   Found);
  });
}

} // namespace

std::vector<const Stmt *> findExitBranches(const Stmt &Loop) {
  std::vector<const Stmt *> Found;
  return collect(Loop.body(), /*BreakLeaves=*/true, /*IsBranch=*/false, Found)
             ? Found
             : std::vector<const Stmt *>();
}

} // namespace cuport
