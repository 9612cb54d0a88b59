// Finds what the code around a nest says of its parameters.

#include "Analysis/Executor.h"

#include "IR/Walk.h"

#include "llvm/Support/SaveAndRestore.h"

namespace cuport {
namespace {

/// Each nest inside a loop would go through all of it.
constexpr unsigned MaxBytesAround = 64 * 1024;

/// Visits the statements of S whose text holds Offset, from the outside in.
void forEachAround(const Stmt &S, unsigned Offset, llvm::function_ref<void(const Stmt &)> Visit) {
  Visit(S);
  // Halving a long block may miss the statement if others come from a header, and then loses only
  // facts.
  constexpr size_t Few = 64;
  llvm::ArrayRef<const Stmt *> Near = S.Children;
  while (Near.size() > Few) {
    const size_t Half = Near.size() / 2;
    Near = Near[Half]->Where.Begin <= Offset ? Near.drop_front(Half) : Near.take_front(Half);
  }
  for (const Stmt *Child : Near)
    if (!Child->Where.inFile() || Child->Where.contains(Offset))
      forEachAround(*Child, Offset, Visit);
}

} // namespace

/// Notes the range of each counter around the nest whose bounds cannot have changed.
void Executor::learnFacts() {
  if (In.Unstructured)
    return;
  const llvm::SaveAndRestore Quiet(Recording, false);
  forEachAround(*In.Body, Nest.Where.Begin, [&](const Stmt &S) {
    if (S.Is != Stmt::For || &S == &Nest || !S.Where.contains(Nest.Where.Begin) ||
        S.Where.End - S.Where.Begin > MaxBytesAround || !contains(S.body(), Nest))
      return;
    const auto Match = matchHeader(S);
    const auto *Header = std::get_if<LoopHeader>(&Match);
    if (!Header || !Header->Counter->isAutomatic() || !Header->Counter->Escapes.empty() ||
        Header->StepsInTest || Header->walks() || Header->Stride || S.Range)
      return;
    const Limit &Test = Header->Limits[0];
    if (Test.Compare == Op::NotEqual || Test.Offset ||
        Header->Counter->Ty->Signed != Test.Tested->Ty->Signed)
      return;
    const VariableSet Assigned = assignedVariables(S);
    const auto Steady = [&](const Expr *Side) -> std::optional<Poly> {
      bool IsSteady = Side != nullptr;
      if (Side)
        forEachExpr(*Side, [&](const Expr &E) {
          IsSteady &= E.Is == Expr::Integer || E.Is == Expr::Load || E.Is == Expr::Cast ||
                      E.Is == Expr::Binary ||
                      (E.Is == Expr::Var && E.Named->isAutomatic() && !E.Named->IsReference &&
                       E.Named->Escapes.empty() && !Assigned.contains(E.Named));
        });
      if (!IsSteady)
        return std::nullopt;
      const Number N = exact(evaluate(*Side), *Side->Ty);
      return N.Assumes.empty() && !N.Value.varies() ? std::optional(N.Value) : std::nullopt;
    };
    const Poly Counter =
        Symbols.parameter(&Result.whole(*Header->Counter), "", Header->Counter->Ty);
    const int64_t Sign = Header->Step > 0 ? 1 : -1;
    if (const std::optional<Poly> First = Steady(Header->First);
        First && (Sign > 0 || Header->Counter->Ty->Signed))
      Result.Facts = Result.Facts && atMost(*First * Sign, Counter * Sign);
    if (const std::optional<Poly> Bound = Steady(Test.Bound))
      Result.Facts = Result.Facts && less(Counter * Sign, *Bound * Sign + Test.isInclusive());
  });
}

std::optional<bool> Executor::fixedOutcome(const Expr &Test) const {
  const auto ValueOf = [&](const Expr &E) -> std::optional<int64_t> {
    const Variable *V = loadedVariable(E);
    const bool IsFixed = V && V->Is == Variable::Local && V->Owner == &In && !In.Unstructured &&
                         V->isUnaliased() && !V->Assigned && V->Declaration &&
                         V->Declaration->Value && V->Ty->isIntegral();
    const Expr &Known = IsFixed ? *V->Declaration->Value : E;
    return Known.Is == Expr::Integer && Known.Name.empty() && Known.Value >= 0 &&
                   !Known.IsTemplateArgument
               ? std::optional(Known.Value)
               : std::nullopt;
  };
  const bool Compares =
      Test.Is == Expr::Binary && Test.Operator >= Op::Less && Test.Operator <= Op::NotEqual;
  const std::optional<int64_t> A = ValueOf(Compares ? Test[0]
                                           : Test.Is == Expr::Cast && Test.Ty->Is == Type::Bool
                                               ? Test[0]
                                               : Test),
                               B = Compares ? ValueOf(Test[1]) : 0;
  if (!A || !B || In.IsInstantiation)
    return std::nullopt;
  switch (Compares ? Test.Operator : Op::NotEqual) {
  case Op::Less:
    return A < B;
  case Op::LessEqual:
    return A <= B;
  case Op::Greater:
    return A > B;
  case Op::GreaterEqual:
    return A >= B;
  case Op::Equal:
    return A == B;
  default:
    return A != B;
  }
}

/// Notes `E == n` after `const int E = n`, or after `half = len / 2`, if the nest names both and
/// neither changes in between.
void Executor::learnCopies() {
  const auto IsOwn = [&](const Variable *V) {
    return V->Owner == &In && V->isAutomatic() && !V->IsReference && V->Escapes.empty() &&
           V->Ty->Is == Type::Integer && !Nest.Where.contains(V->DeclaredAt);
  };
  VariableSet Named;
  forEachExpr(Nest, [&](const Expr &E) {
    if (E.Is == Expr::Var && IsOwn(E.Named))
      Named.insert(E.Named);
  });
  const auto OutlastsUnchanged = [&](const Variable &Operand, const Variable &V) {
    const Stmt *Scope = nullptr;
    forEachAround(*In.Body, V.DeclaredAt, [&](const Stmt &S) {
      if (S.Is == Stmt::Block && S.Where.contains(V.DeclaredAt) &&
          S.Where.contains(Nest.Where.Begin))
        Scope = &S;
    });
    return Operand.isUnaliased() && Scope &&
           Scope->Where.End - Scope->Where.Begin <= MaxBytesAround &&
           !assignedVariables(*Scope).contains(&Operand);
  };
  const llvm::SaveAndRestore Quiet(Recording, false);
  for (const Variable *V : Named) {
    const Expr *Init =
        V->Declaration && !V->Assigned && !In.Unstructured ? V->Declaration->Value : nullptr;
    bool Known = Init != nullptr;
    if (Init)
      forEachExpr(*Init, [&](const Expr &E) {
        Known &= E.Is == Expr::Var ? Named.contains(E.Named) &&
                                         (!E.Named->Assigned || OutlastsUnchanged(*E.Named, *V))
                                   : E.Is == Expr::Load || E.Is == Expr::Binary ||
                                         (E.Is == Expr::Integer && E.Name.empty());
      });
    const Number Value = Known ? exact(evaluate(*Init), *V->Ty) : Number();
    if (Value.Value.degree() == 1 && Value.Assumes.empty() &&
        !Value.Value.involves([](const Symbol &S) {
          return S.Is == Symbol::Quotient ? !S.B.constant()
                                          : S.Is != Symbol::Parameter || !S.Source;
        }))
      Result.Facts =
          Result.Facts && equal(Symbols.parameter(&Result.whole(*V), "", V->Ty), Value.Value);
  }
}

} // namespace cuport
