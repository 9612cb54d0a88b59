#include "Analysis/LoopHeader.h"

#include "Analysis/Variables.h"
#include "IR/Walk.h"

namespace cuport {
namespace {

void splitCommas(const Expr *E, std::vector<const Expr *> &Parts) {
  if (E && E->Is == Expr::Binary && E->Operator == Op::Comma) {
    splitCommas(&(*E)[0], Parts);
    splitCommas(&(*E)[1], Parts);
  } else if (E) {
    Parts.push_back(E);
  }
}

/// Sets the step if E is `i++`, `i -= 2`, `i = i + 2` or the like.
bool matchStep(const Expr &E, LoopHeader &Header) {
  if (E.Is != Expr::Assign || E[0].Is != Expr::Var || E[0].Named != Header.Counter)
    return false;
  Op Operator = E.Operator;
  const Expr *Amount = &withoutCasts(E[1]);
  if (Operator == Op::None && Amount->Is == Expr::Binary) {
    const Expr &Sum = *Amount;
    Operator = Sum.Operator;
    if (loadedVariable(withoutCasts(Sum[0])) == Header.Counter)
      Amount = &withoutCasts(Sum[1]);
    else if (Operator == Op::Add && loadedVariable(withoutCasts(Sum[1])) == Header.Counter)
      Amount = &withoutCasts(Sum[0]);
  }
  if ((Operator != Op::Add && Operator != Op::Subtract) || Amount->Is != Expr::Integer ||
      Amount->Value == 0 || Amount->Value > INT32_MAX || Amount->Value < -INT32_MAX)
    return false;
  Header.Step = Operator == Op::Add ? Amount->Value : -Amount->Value;
  if (!Amount->Name.empty() && Operator == Op::Add)
    Header.StepName = Amount->Name;
  return true;
}

bool matchTest(const Expr &Test, size_t Side, const std::vector<const Expr *> &Steps,
               LoopHeader &Header) {
  Header = {};
  Header.Tested = &Test[Side];
  Header.Bound = &Test[1 - Side];
  Header.Compare = Side == 0 ? Test.Operator : mirrored(Test.Operator);
  const Expr &Bare = withoutCasts(*Header.Tested);
  Header.StepsInTest = Bare.Is == Expr::Assign && Bare.Postfix && Bare[0].Is == Expr::Var;
  Header.Counter = Header.StepsInTest ? Bare[0].Named : loadedVariable(Bare);
  if (!Header.Counter)
    return false;
  if (Header.StepsInTest)
    matchStep(Bare, Header);
  for (const Expr *Part : Steps)
    if (Header.Step != 0 || !matchStep(*Part, Header))
      Header.OtherSteps.push_back(Part);
  return Header.Step != 0;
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
  if (Loop.Is != Stmt::For)
    return Loop.Is == Stmt::Other ? "it is " + Loop.Name : "it is a while loop";
  const Expr *Test = Loop.Value;
  if (!Test || Test->Is != Expr::Binary || Test->Operator < Op::Less ||
      Test->Operator > Op::NotEqual || Test->Operator == Op::Equal)
    return "its test is not a comparison of a counter with a bound";
  std::vector<const Expr *> Steps;
  splitCommas(Loop.Step, Steps);
  LoopHeader Header;
  if (!matchTest(*Test, 0, Steps, Header) && !matchTest(*Test, 1, Steps, Header))
    return "its test has no counter that moves by a constant step";

  const Variable &Counter = *Header.Counter;
  const std::string Quoted = "'" + Counter.Name + "'";
  if (Counter.Ty->Is != Type::Integer || Counter.Ty->Size < 4 || Counter.IsReference ||
      Header.Tested->Ty->Is != Type::Integer || Header.Tested->Ty->Size < Counter.Ty->Size)
    return Quoted + " is not counted and tested as an integer of at least 32 bits";
  if (assignedVariables(Loop.body()).contains(&Counter) ||
      llvm::any_of(Header.OtherSteps,
                   [&](const Expr *E) { return assignedVariables(*E).contains(&Counter); }))
    return "its body changes " + Quoted;
  const bool Upward = Header.Compare == Op::Less || Header.Compare == Op::LessEqual;
  if (Header.Compare == Op::NotEqual ? std::abs(Header.Step) != 1 : Upward != (Header.Step > 0))
    return Quoted + " does not move towards its bound";
  if (Header.StepsInTest && (Header.Step != -1 || Header.Compare != Op::Greater))
    return "its test changes " + Quoted;
  Header.First = findFirst(Loop.Init, Counter);
  return Header;
}

} // namespace cuport
