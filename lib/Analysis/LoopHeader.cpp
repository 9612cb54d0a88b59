#include "Analysis/LoopHeader.h"

#include "Analysis/Variables.h"
#include "IR/Walk.h"

namespace cuport {
namespace {

/// Sets the step if E is `i++`, `i -= 2`, `i = i + stride` or the like.
bool matchStep(const Expr &E, LoopHeader &Header) {
  if (E.Is != Expr::Assign || E[0].Is != Expr::Var || E[0].Named != Header.Counter)
    return false;
  Op Operator = E.Operator;
  const Expr *Amount = &withoutCasts(E[1]);
  if (Operator == Op::None && Amount->Is == Expr::Binary) {
    const Expr &Sum = *Amount;
    const bool IsLeft = loadedVariable(withoutCasts(Sum[0])) == Header.Counter;
    if (IsLeft ||
        (Sum.Operator == Op::Add && loadedVariable(withoutCasts(Sum[1])) == Header.Counter))
      Operator = Sum.Operator;
    Amount = &withoutCasts(Sum[IsLeft ? 1 : 0]);
  }
  if ((Operator != Op::Add && Operator != Op::Subtract) || !Amount->Ty->isIntegral() ||
      !isPure(*Amount))
    return false;
  const int64_t Size = Amount->Is == Expr::Integer ? Amount->Value : 1;
  if (Size == 0 || Size > INT32_MAX || Size < -INT32_MAX)
    return false;
  Header.Step = Operator == Op::Add ? Size : -Size;
  if (Amount->Is != Expr::Integer)
    Header.Stride = Amount;
  else if (Operator == Op::Add)
    Header.StepName = Amount->Name;
  return true;
}

/// Reads Test as a limit on the variable on the given side, and returns that side's bare form.
const Expr *matchLimit(const Expr &Test, size_t Side, Limit &Found) {
  if (Test.Is == Expr::Cast && Side == 0)
    Found = {.Tested = &Test[0], .Compare = Op::NotEqual};
  else if (Test.Is == Expr::Binary && Test.Operator >= Op::Less && Test.Operator <= Op::NotEqual &&
           Test.Operator != Op::Equal)
    Found = {.Tested = &Test[Side],
             .Bound = &Test[1 - Side],
             .Compare = Side == 0 ? Test.Operator : mirrored(Test.Operator)};
  else
    return nullptr;
  const Expr &Bare = withoutCasts(*Found.Tested);
  if (Bare.Is != Expr::Binary || Bare.Operator != Op::Add || Bare.Ty->Is != Type::Integer)
    return &Bare;
  Found.Offset = &Bare[1];
  return &withoutCasts(Bare[0]);
}

/// Finds the step among the statements that end the body, which every iteration must reach.
void findStepStatement(const Stmt &Loop, LoopHeader &Header) {
  if (findJump(Loop.body(), Stmt::Continue))
    return;
  const std::vector<const Stmt *> Body = statementsOf(Loop.body());
  for (const Stmt *S : llvm::reverse(Body)) {
    if (!mentions(*S, *Header.Counter))
      continue;
    if (S->Is == Stmt::Evaluate && S->Where.editable() && matchStep(*S->Value, Header))
      Header.StepStatement = S;
    return;
  }
}

bool matchTest(const Stmt &Loop, const Expr &Test, size_t Side, LoopHeader &Header) {
  Header = {.Limits = {Limit()}};
  const Expr *Bare = matchLimit(Test, Side, Header.Limits[0]);
  if (!Bare)
    return false;
  Header.StepsInTest = Bare->Is == Expr::Assign && Bare->Postfix && (*Bare)[0].Is == Expr::Var;
  Header.Counter = Header.StepsInTest ? (*Bare)[0].Named : loadedVariable(*Bare);
  if (!Header.Counter)
    return false;
  if (Header.StepsInTest)
    matchStep(*Bare, Header);
  if (Header.StepsInTest && !Header.Limits[0].Bound)
    Header.Limits[0].Compare = Op::Greater;
  std::vector<const Expr *> Steps;
  splitCommas(Loop.Step, Steps);
  for (const Expr *Part : Steps)
    if (Header.Step != 0 || !matchStep(*Part, Header))
      Header.OtherSteps.push_back(Part);
  if (Header.Step == 0)
    findStepStatement(Loop, Header);
  return Header.Step != 0;
}

/// Whether it does no harm to evaluate Test where the original would not.
bool isHarmless(const Expr &Test) {
  bool Only = !mayHaveEffects(Test);
  forEachExpr(Test, [&](const Expr &E) {
    Only &= E.Is != Expr::Index && E.Is != Expr::Deref &&
            (!E.Ty->isIntegral() || (E.Operator != Op::Divide && E.Operator != Op::Remainder));
  });
  return Only;
}

/// Reads the operands of `&&` in Test as limits on one counter, as far as they are.
bool matchTests(const Stmt &Loop, const Expr &Test, LoopHeader &Header) {
  if (Test.Is != Expr::Binary || Test.Operator != Op::And)
    return matchTest(Loop, Test, 0, Header) || matchTest(Loop, Test, 1, Header);
  if (!matchTests(Loop, Test[0], Header)) {
    if (!isHarmless(Test) || !matchTests(Loop, Test[1], Header))
      return false;
    Header.MoreTests.insert(Header.MoreTests.begin(), &Test[0]);
    return !Header.StepsInTest;
  }
  Limit More;
  const auto Limits = [&](size_t Side) {
    const Expr *Bare = matchLimit(Test[1], Side, More);
    return Bare && loadedVariable(*Bare) == Header.Counter && More.Compare != Op::NotEqual;
  };
  if (!Header.walks() && (Header.MoreTests.empty() || isHarmless(Test)) && (Limits(0) || Limits(1)))
    Header.Limits.push_back(More);
  else
    Header.MoreTests.push_back(&Test[1]);
  return !Header.StepsInTest;
}

bool changesElsewhere(const Stmt &Loop, const LoopHeader &Header) {
  const auto Changes = [&](const auto *Part) {
    return assignedVariables(*Part).contains(Header.Counter);
  };
  return llvm::any_of(Header.OtherSteps, Changes) || llvm::any_of(Header.MoreTests, Changes) ||
         llvm::any_of(statementsOf(Loop.body()),
                      [&](const Stmt *S) { return S != Header.StepStatement && Changes(S); });
}

std::optional<std::string> checkLimit(const LoopHeader &Header, const Limit &Each) {
  const Type &Counted = *Header.Counter->Ty, &Tested = *Each.Tested->Ty;
  const std::string Quoted = "'" + Header.Counter->Name + "'";
  if (Header.walks() ? !Each.Bound || Header.Stride
                     : Tested.Is != Type::Integer || Tested.Size < Counted.Size)
    return Quoted + " is not compared with a bound of its own kind";
  const bool Upward = Each.Compare == Op::Less || Each.Compare == Op::LessEqual;
  if (Each.Compare == Op::NotEqual && (std::abs(Header.Step) != 1 || Header.Stride))
    return Quoted + " may step over the bound that '!=' waits for";
  if (Each.Compare != Op::NotEqual && Upward != (Header.Step > 0))
    return Quoted + " does not move towards its bound";
  if (Header.StepsInTest &&
      (Header.Step != -1 || Each.Compare != Op::Greater || Each.Offset || Header.walks()))
    return "its test changes " + Quoted;
  return std::nullopt;
}

const Expr *findFirst(const Stmt *Init, const Variable &Counter) {
  const Expr *First = nullptr;
  if (Init) {
    forEachStmt(*Init, [&](const Stmt &S) {
      std::vector<const Expr *> Parts;
      splitCommas(S.Is == Stmt::Evaluate ? S.Value : nullptr, Parts);
      for (const Expr *Part : Parts)
        if (Part->Is == Expr::Assign && Part->Operator == Op::None && (*Part)[0].Named == &Counter)
          First = &(*Part)[1];
      if (S.Declared == &Counter)
        First = S.Value;
    });
  }
  return First;
}

} // namespace

Op mirrored(Op Compare) {
  switch (Compare) {
  case Op::Less:
    return Op::Greater;
  case Op::LessEqual:
    return Op::GreaterEqual;
  case Op::Greater:
    return Op::Less;
  case Op::GreaterEqual:
    return Op::LessEqual;
  default:
    return Compare;
  }
}

std::variant<LoopHeader, std::string> matchHeader(const Stmt &Loop) {
  if (Loop.Is != Stmt::For && Loop.Is != Stmt::While)
    return Loop.Is == Stmt::Other ? "it is " + Loop.Name : "it is a do loop";
  LoopHeader Header;
  if (!Loop.Value || !matchTests(Loop, *Loop.Value, Header))
    return "its test is not a comparison of a bound with a counter that every iteration steps";
  const Variable &Counter = *Header.Counter;
  const std::string Quoted = "'" + Counter.Name + "'";
  if (Counter.IsReference)
    return Quoted + " is a reference";
  if (!Header.walks() && (Counter.Ty->Is != Type::Integer || Counter.Ty->Size < 4))
    return Quoted + " is not a pointer or an integer of at least 32 bits";
  if (changesElsewhere(Loop, Header))
    return "its body changes " + Quoted;
  for (const Limit &Each : Header.Limits)
    if (std::optional<std::string> Why = checkLimit(Header, Each))
      return *Why;
  Header.First = findFirst(Loop.Init, Counter);
  return Header;
}

} // namespace cuport
