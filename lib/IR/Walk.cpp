#include "IR/Walk.h"

#include <algorithm>

namespace cuport {

void forEachStmt(const Stmt &S, llvm::function_ref<void(const Stmt &)> Visit) {
  Visit(S);
  for (const Stmt *Part : {S.Init, S.Element})
    if (Part)
      forEachStmt(*Part, Visit);
  for (const Stmt *Child : S.Children)
    forEachStmt(*Child, Visit);
}

void forEachExpr(const Expr &E, llvm::function_ref<void(const Expr &)> Visit) {
  Visit(E);
  for (const Expr *Operand : E.Operands)
    forEachExpr(*Operand, Visit);
}

void forEachExpr(const Stmt &S, llvm::function_ref<void(const Expr &)> Visit) {
  forEachStmt(S, [&](const Stmt &Inner) {
    for (const Expr *E : {Inner.Value, Inner.Step})
      if (E)
        forEachExpr(*E, Visit);
  });
}

void forEachStmtOnDevice(const Stmt &S, llvm::function_ref<void(const Stmt &)> Visit) {
  Visit(S);
  if (S.Fails)
    return;
  for (const Stmt *Part : {S.Init, S.Element})
    if (Part)
      forEachStmtOnDevice(*Part, Visit);
  for (const Stmt *Child : S.Children)
    forEachStmtOnDevice(*Child, Visit);
}

void splitCommas(const Expr *E, std::vector<const Expr *> &Parts) {
  if (E && E->Is == Expr::Binary && E->Operator == Op::Comma) {
    splitCommas(&(*E)[0], Parts);
    splitCommas(&(*E)[1], Parts);
  } else if (E) {
    Parts.push_back(E);
  }
}

bool isPure(const Expr &Whole) {
  bool Pure = true;
  forEachExpr(Whole, [&](const Expr &E) {
    if (E.Is != Expr::Call) {
      Expr Alone = E;
      Alone.Operands.clear();
      Pure &= !mayHaveEffects(Alone);
      return;
    }
    Pure &= !E.Callee->Changes;
  });
  return Pure;
}

bool holds(const Stmt &Outer, llvm::function_ref<bool(const Stmt &)> Test) {
  const auto Holds = [&](const Stmt *Part) { return Part && holds(*Part, Test); };
  return Test(Outer) || Holds(Outer.Init) || Holds(Outer.Element) ||
         llvm::any_of(Outer.Children, Holds);
}

std::vector<const Function *> callsTo(const Stmt &S, const FunctionSet &Wanted) {
  std::vector<const Function *> Called;
  forEachExpr(S, [&](const Expr &E) {
    if (Wanted.contains(E.Callee))
      Called.push_back(E.Callee);
  });
  return Called;
}

void findCalls(Program &Prog) {
  llvm::DenseMap<const Function *, std::vector<const Expr *>> ByCallee;
  for (const Expr &E : Prog.Exprs)
    if (E.Is == Expr::Call)
      ByCallee[E.Callee].push_back(&E);
  for (Function &F : Prog.Functions)
    F.Calls = std::move(ByCallee[&F]);
}

bool contains(const Stmt &Outer, const Stmt &Inner) {
  return holds(Outer, [&](const Stmt &S) { return &S == &Inner; });
}

bool mentions(const Expr &E, const Variable &V) {
  return E.Named == &V ||
         llvm::any_of(E.Operands, [&](const Expr *Each) { return mentions(*Each, V); });
}

bool mentions(const Stmt &S, const Variable &V) {
  bool Found = false;
  forEachExpr(S, [&](const Expr &E) { Found |= E.Named == &V; });
  return Found;
}

bool mayHaveEffects(const Expr &E) {
  bool Found = false;
  forEachExpr(E, [&](const Expr &Inner) {
    Found |= Inner.Is == Expr::Assign || Inner.Is == Expr::Swap || Inner.Is == Expr::Call ||
             Inner.Is == Expr::HostCall || Inner.Is == Expr::Opaque || Inner.Is == Expr::Append ||
             Inner.Is == Expr::Fill || Inner.Is == Expr::Resize || Inner.Is == Expr::Free ||
             Inner.Is == Expr::Allocate;
  });
  return Found;
}

bool sameExpr(const Expr &A, const Expr &B) {
  return A.Is == B.Is && A.Ty->Bare == B.Ty->Bare && A.Operator == B.Operator &&
         A.Value == B.Value && A.Named == B.Named && A.Selected == B.Selected &&
         A.Callee == B.Callee && A.Name == B.Name &&
         std::ranges::equal(A.Operands, B.Operands,
                            [](const Expr *X, const Expr *Y) { return sameExpr(*X, *Y); });
}

bool renews(const Expr &E) {
  const bool Replaces = E.Is == Expr::Resize
                            ? llvm::is_contained({"clear", "assign", "operator="}, E.Name)
                            : E.Owns == Expr::TakesInto && E.Ty->From == Type::Vector;
  return Replaces && E[0].Is == Expr::Var && !E[0].Named->IsReference &&
         std::none_of(E.Operands.begin() + 1, E.Operands.end(),
                      [&](const Expr *Each) { return mentions(*Each, *E[0].Named); });
}

bool hasAddress(const Expr &E) {
  return E.Is != Expr::Member || (E.Selected->hasAddress() && hasAddress(E[0]));
}

const Expr &withoutCasts(const Expr &E) { return E.Is == Expr::Cast ? withoutCasts(E[0]) : E; }

const Expr &asWritten(const Expr &E) {
  const bool Implicit =
      E.Is == Expr::Cast && E[0].Where.Begin == E.Where.Begin && E[0].Where.End == E.Where.End;
  return Implicit ? asWritten(E[0]) : E;
}

const Variable *loadedVariable(const Expr &E) {
  return E.Is == Expr::Load && E[0].Is == Expr::Var ? E[0].Named : nullptr;
}

std::vector<const Expr *> mentionsOf(const Stmt &S, const Expr &Place) {
  std::vector<const Expr *> Found;
  forEachExpr(S, [&](const Expr &E) {
    if (E.IsLValue && sameExpr(E, Place))
      Found.push_back(&E);
  });
  return Found;
}

Variable *rootVariable(const Expr &E) {
  if (E.Is == Expr::Member && !E.Selected->IsReference)
    return rootVariable(E[0]);
  return E.Is == Expr::Var ? E.Named : nullptr;
}

const Expr *returnedMember(const Function &F) {
  if (!F.ReturnsReference || !F.Body || F.Body->Children.size() != 1 ||
      F.Body->body().Is != Stmt::Return || F.FixedSignature)
    return nullptr;
  const Expr *E = F.Body->body().Value;
  return E->Is == Expr::Member && E->Ty->isNumber() && !E->Selected->IsReference &&
                 (*E)[0].Is == Expr::Var && (*E)[0].Named->Is == Variable::Self
             ? E
             : nullptr;
}

std::vector<const Stmt *> statementsOf(const Stmt &S) {
  return S.Is == Stmt::Block ? S.Children : std::vector<const Stmt *>{&S};
}

const Stmt *findJump(const Stmt &Body, Stmt::Kind Jump) {
  if (Body.Is == Jump)
    return &Body;
  if ((Body.IsLoop && Jump != Stmt::Return) || (Body.Is == Stmt::Switch && Jump == Stmt::Break))
    return nullptr;
  for (const Stmt *Child : Body.Children)
    if (const Stmt *Found = findJump(*Child, Jump))
      return Found;
  return nullptr;
}

const Stmt *findExit(const Stmt &Loop) {
  const Stmt *Break = findJump(Loop.body(), Stmt::Break);
  return Break ? Break : findJump(Loop.body(), Stmt::Return);
}

} // namespace cuport
