#include "IR/Enclose.h"

#include "llvm/ADT/STLExtras.h"

namespace cuport {
namespace {

/// No statement of a program is itself constant.
Stmt &editable(const Stmt &S) { return const_cast<Stmt &>(S); }

/// Makes S count as standing at Where, and what it declares as declared at DeclaredAt.
void moveStatement(Program &Prog, const Stmt &S, const Span &Where, unsigned DeclaredAt) {
  editable(S).Where = Where;
  if (!S.Declared)
    return;
  S.Declared->DeclaredAt = DeclaredAt;
  for (Mention &M : Prog.Facts.Mentions)
    M.DeclaredAt = M.Var == S.Declared ? DeclaredAt : M.DeclaredAt;
}

} // namespace

const Stmt &encloseInLoop(Program &Prog, const Function &F, llvm::ArrayRef<const Stmt *> Statements,
                          const std::string &CounterName) {
  const Span Where{Statements.front()->Where.Begin, Statements.back()->Where.End, /*Exact=*/true};
  const auto MakeType = [&](Type::Kind Is, const char *Name, uint64_t Size) {
    Type &T = Prog.Types.emplace_back(
        Type{.Is = Is, .Name = Name, .Size = Size, .Signed = Is == Type::Integer, .Plain = true});
    return T.Bare = &T;
  };
  const Type *Int = MakeType(Type::Integer, "int", sizeof(int)),
             *Bool = MakeType(Type::Bool, "bool", sizeof(bool));
  Variable &Counter = Prog.Variables.emplace_back();
  Counter.Is = Variable::Local;
  Counter.Ty = Int;
  Counter.Name = CounterName;
  Counter.Owner = &F;
  Counter.DeclaredAt = Where.Begin;

  const auto Make = [&](Expr E) { return &Prog.Exprs.emplace_back(std::move(E)); };
  const auto Number = [&](int64_t Value) {
    return Make({.Is = Expr::Integer, .Ty = Int, .Value = Value});
  };
  const auto Place = [&] {
    return Make({.Is = Expr::Var, .Ty = Int, .Named = &Counter, .IsLValue = true});
  };
  const Expr *Value = Make({.Is = Expr::Load, .Ty = Int, .Operands = {Place()}});
  return Prog.Stmts.emplace_back(Stmt{
      .Is = Stmt::For,
      .Where = Where,
      .Header = {Where.Begin, Where.Begin, /*Exact=*/true},
      .Children = {&Prog.Stmts.emplace_back(
          Stmt{.Is = Stmt::Block, .Where = Where, .Children = Statements.vec()})},
      .Init = &Prog.Stmts.emplace_back(
          Stmt{.Is = Stmt::Declare, .Value = Number(0), .Declared = &Counter}),
      .Value = Make(
          {.Is = Expr::Binary, .Ty = Bool, .Operands = {Value, Number(1)}, .Operator = Op::Less}),
      .Step = Make(
          {.Is = Expr::Assign, .Ty = Int, .Operands = {Place(), Number(1)}, .Operator = Op::Add}),
      .IsLoop = true});
}

Rearrangement::Rearrangement(Program &Prog, const Stmt &Block, size_t First, size_t Count,
                             llvm::ArrayRef<const Stmt *> With)
    : Prog(Prog), Block(Block), Children(Block.Children) {
  const llvm::ArrayRef Before = Children;
  std::vector<const Stmt *> After = Before.take_front(First);
  llvm::append_range(After, With);
  llvm::append_range(After, Before.drop_front(First + Count));
  editable(Block).Children = std::move(After);
}

Rearrangement::~Rearrangement() {
  if (Kept)
    return;
  editable(Block).Children = Children;
  for (const auto &[S, Where, DeclaredAt] : Raised)
    moveStatement(Prog, *S, Where, DeclaredAt);
}

void Rearrangement::raise(const Stmt &S, unsigned Offset) {
  Raised.emplace_back(&S, S.Where, S.Declared ? S.Declared->DeclaredAt : Nowhere);
  moveStatement(Prog, S, {Offset, Offset, /*Exact=*/true}, Offset - 1);
}

StatementOrder::StatementOrder(Program &Prog) : Prog(Prog) {
  for (const Stmt &S : Prog.Stmts)
    Places.push_back({S.Children, S.Where, S.Declared ? S.Declared->DeclaredAt : Nowhere});
}

void StatementOrder::restore() {
  for (auto [S, Before] : llvm::zip(Prog.Stmts, Places)) {
    S.Children = Before.Children;
    if (S.Where.Begin != Before.Where.Begin)
      moveStatement(Prog, S, Before.Where, Before.DeclaredAt);
  }
}

} // namespace cuport
