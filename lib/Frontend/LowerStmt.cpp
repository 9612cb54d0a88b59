// Lowers statements.

#include "Frontend/Lowering.h"
#include "IR/Walk.h"
#include "llvm/Support/Regex.h"

namespace cuport {
namespace {

/// The statement with which S ends, such as the body of a loop.
const clang::Stmt *lastStatement(const clang::Stmt *S) {
  if (const auto *Directive = llvm::dyn_cast<clang::OMPExecutableDirective>(S);
      Directive && Directive->hasAssociatedStmt())
    return lastStatement(Directive->getRawStmt());
  if (llvm::isa<clang::ForStmt, clang::WhileStmt, clang::IfStmt, clang::CXXForRangeStmt,
                clang::SwitchStmt, clang::SwitchCase, clang::LabelStmt, clang::AttributedStmt,
                clang::CXXTryStmt, clang::CXXCatchStmt>(S)) {
    const clang::Stmt *Last = nullptr;
    for (const clang::Stmt *Child : S->children())
      if (Child)
        Last = Child;
    return lastStatement(Last);
  }
  return S;
}

/// Whether S only prints to standard error.
bool isWarning(const Program &Prog, const Stmt &S) {
  static const llvm::Regex Call(R"(^(std::)?(cerr *<<|fprintf *\( *stderr *,))");
  return S.Is == Stmt::Evaluate && S.Value->Is == Expr::HostCall && S.Where.editable() &&
         Call.match(Prog.text(S.Where));
}

} // namespace

Span Lowering::statementSpan(const clang::Stmt *S) const {
  Span Result = span({S->getBeginLoc(), lastStatement(S)->getEndLoc()});
  if (!Result.inFile() ||
      llvm::isa<clang::CompoundStmt, clang::DeclStmt, clang::NullStmt>(lastStatement(S)))
    return Result;
  // Clang leaves the semicolon out of most statements.
  const clang::FileID Main = Sources.getMainFileID();
  clang::Lexer Lexer(Sources.getLocForStartOfFile(Main), Context.getLangOpts(), Prog.Text.data(),
                     Prog.Text.data() + Result.End, Prog.Text.data() + Prog.Text.size());
  clang::Token Next;
  Lexer.LexFromRawLexer(Next);
  if (Next.is(clang::tok::semi))
    Result.End = offset(Next.getLocation()) + 1;
  else
    Result.Exact = false;
  return Result;
}

const Stmt *Lowering::prelude(const clang::Stmt *Init, const clang::Stmt *ConditionVariable) {
  if (!Init || !ConditionVariable)
    return stmt(Init ? Init : ConditionVariable);
  Stmt &Both = Prog.Stmts.emplace_back();
  Both.Is = Stmt::Group;
  Both.Children = {stmt(Init), stmt(ConditionVariable)};
  return &Both;
}

const Stmt *Lowering::declaration(Variable *V, const Expr *Value, const Span &Where) {
  Stmt &One = Prog.Stmts.emplace_back();
  One.Is = Stmt::Declare;
  One.Where = Where;
  One.Declared = V;
  One.Value = Value;
  V->Declaration = &One;
  return &One;
}

/// Declares each name of a structured binding as a reference to a part of the whole.
const Stmt *Lowering::bindings(const clang::DecompositionDecl *D, const Span &Where) {
  Stmt &All = Prog.Stmts.emplace_back();
  All.Is = Stmt::Group;
  All.Where = Where;
  Variable *Whole = variable(D);
  for (const auto &[Index, Binding] : llvm::enumerate(D->bindings())) {
    const Expr *Part = nullptr;
    if (Binding->getHoldingVar() && Whole->Ty->Plain &&
        (!partsOf(D->getType()).empty() || Whole->Ty->From == Type::StdArray)) {
      const Expr *Near = constant(Binding->getBinding());
      Expr *Named = derive(Expr::Var, Whole->Ty, Near);
      Named->Named = Whole;
      Part = part(Named, D->getType().getNonReferenceType(), Index, Near);
    } else if (Binding->getHoldingVar()) {
      Expr *Unknown = opaque(Binding->getHoldingVar()->getInit(),
                             "the declaration '" + Prog.quote(Where) + "'");
      Part = Unknown;
    } else {
      Part = lvalue(Binding->getBinding());
    }
    All.Children.push_back(declaration(variable(Binding), Part, Where));
  }
  return &All;
}

void Lowering::lowerDeclarations(Stmt &Result, const clang::DeclStmt *S) {
  Result.Is = Stmt::Group;
  for (const clang::Decl *Each : S->decls()) {
    const auto *D = llvm::dyn_cast<clang::VarDecl>(Each);
    if (!D)
      continue;
    Variable *V = variable(D);
    const Expr *Value = nullptr;
    if (V->Ty->From == Type::Vector && !V->IsReference)
      Value = localVector(S, D);
    if (!Value && V->Ty->OwnsVectors && !V->IsReference && D->getInit())
      Value = ownVariable(S, D);
    if (const clang::Expr *Init = D->getInit(); Init && !Value)
      Value = V->IsReference ? lvalue(Init) : value(Init);
    // Its function is called where nothing is written.
    Current->Unstructured |= D->hasAttr<clang::CleanupAttr>();
    if (D->getType()->isVariablyModifiedType() || D->hasAttr<clang::CleanupAttr>()) {
      Expr &Unknown = Prog.Exprs.emplace_back();
      Unknown.Ty = V->Ty;
      Unknown.Where = Result.Where;
      Unknown.Name = "the declaration '" + Prog.quote(Result.Where) + "'";
      if (Value)
        Unknown.Operands = {Value};
      Value = &Unknown;
    }
    Result.Children.push_back(declaration(V, Value, Result.Where));
    if (const auto *Parts = llvm::dyn_cast<clang::DecompositionDecl>(D))
      Result.Children.push_back(bindings(Parts, Result.Where));
  }
  if (Result.Children.size() == 1) {
    Result = *Result.Children.front();
    Result.Declared->Declaration = &Result;
  }
}

const Stmt *Lowering::branch(const clang::Stmt *S) {
  const auto *Block = llvm::dyn_cast<clang::CompoundStmt>(S);
  const auto *Last = llvm::dyn_cast_or_null<clang::Expr>(Block ? Block->body_back() : S);
  const auto *Call = Last ? llvm::dyn_cast<clang::CallExpr>(Last->IgnoreImplicit()) : nullptr;
  const bool Ends = (Last && llvm::isa<clang::CXXThrowExpr>(Last->IgnoreImplicit())) ||
                    (Call && Call->getDirectCallee() && Call->getDirectCallee()->isNoReturn());
  const size_t Position = Prog.Stmts.size();
  const Stmt *Result = stmt(S);
  if (Ends && (!Block || llvm::all_of(Block->body(), llvm::IsaPred<clang::Expr, clang::DeclStmt>)))
    Prog.Stmts[Position].Fails = true;
  else
    for (Stmt &Each : llvm::drop_begin(Prog.Stmts, Position))
      if (llvm::is_contained(statementsOf(*Result), &Each) && isWarning(Prog, Each))
        Each.Fails = Each.Warns = true;
  return Result;
}

/// Keeps the statements inside S, whose loops can still be ported one by one.
void Lowering::lowerOther(Stmt &Result, const clang::Stmt *S) {
  Result.Is = Stmt::Other;
  if (const auto *Range = llvm::dyn_cast<clang::CXXForRangeStmt>(S)) {
    if (lowerRangeLoop(Result, Range) || lowerListLoop(Result, Range) ||
        lowerIotaLoop(Result, Range))
      return;
    Result.Name = "a range-based for over something other than a named array, a contiguous "
                  "container, a list or an iota";
    Result.IsLoop = true;
    Result.Init = prelude(Range->getInit(), Range->getRangeStmt());
    Result.Children = {stmt(Range->getBody())};
    return;
  }
  Result.Name = llvm::isa<clang::AsmStmt>(S) ? "inline assembly" : "this statement";
  Current->Unstructured = true;
  if (const auto *Directive = llvm::dyn_cast<clang::OMPExecutableDirective>(S)) {
    Result.Name = "an OpenMP directive";
    Current->Unportable = "a function with OpenMP directives";
    if (Directive->hasAssociatedStmt())
      Result.Children = {stmt(Directive->getRawStmt())};
    return;
  }
  if (llvm::isa<clang::GotoStmt, clang::LabelStmt>(S))
    Result.Name = "a goto or label";
  else if (llvm::isa<clang::CXXTryStmt>(S))
    Result.Name = "a try block";
  for (const clang::Stmt *Child : S->children())
    if (Child)
      Result.Children.push_back(stmt(Child));
}

const Stmt *Lowering::stmt(const clang::Stmt *S) {
  if (!S)
    return nullptr;
  if (const auto *Attributed = llvm::dyn_cast<clang::AttributedStmt>(S))
    return stmt(Attributed->getSubStmt());
  if (llvm::isa<clang::OMPParallelForDirective, clang::OMPParallelForSimdDirective,
                clang::OMPSimdDirective, clang::OMPAtomicDirective, clang::OMPCriticalDirective>(
          S)) {
    const size_t Position = Prog.Stmts.size();
    const Stmt *Inner = stmt(llvm::cast<clang::OMPExecutableDirective>(S)->getRawStmt());
    Prog.Stmts[Position].IsOpenMP = true;
    return Inner;
  }
  Stmt &Result = Prog.Stmts.emplace_back();
  Result.Where = statementSpan(S);
  const auto Set = [&](Stmt::Kind Is, const Stmt *Init, const clang::Expr *Value,
                       const clang::Stmt *Body) {
    Result.Is = Is;
    Result.IsLoop = Is == Stmt::For || Is == Stmt::While || Is == Stmt::Do;
    Result.Init = Init;
    Result.Value = Value ? expr(Value) : nullptr;
    if (Body)
      Result.Children = {stmt(Body)};
  };

  if (const auto *Block = llvm::dyn_cast<clang::CompoundStmt>(S)) {
    Result.Is = Stmt::Block;
    for (const clang::Stmt *Child : Block->body())
      Result.Children.push_back(Child == LastResort ? branch(Child) : stmt(Child));
  } else if (const auto *Declarations = llvm::dyn_cast<clang::DeclStmt>(S)) {
    lowerDeclarations(Result, Declarations);
  } else if (const auto *E = llvm::dyn_cast<clang::Expr>(S)) {
    Set(Stmt::Evaluate, nullptr, E, nullptr);
  } else if (const auto *If = llvm::dyn_cast<clang::IfStmt>(S); If && If->getCond()) {
    Set(Stmt::If, prelude(If->getInit(), If->getConditionVariableDeclStmt()), If->getCond(),
        nullptr);
    for (const clang::Stmt *Branch : {If->getThen(), If->getElse()})
      if (Branch)
        Result.Children.push_back(branch(Branch));
  } else if (const auto *For = llvm::dyn_cast<clang::ForStmt>(S);
             For && !For->getConditionVariable()) {
    Set(Stmt::For, stmt(For->getInit()), For->getCond(), For->getBody());
    Result.Step = For->getInc() ? expr(For->getInc()) : nullptr;
    Result.Header = span({For->getForLoc(), For->getRParenLoc()});
  } else if (const auto *While = llvm::dyn_cast<clang::WhileStmt>(S);
             While && !While->getConditionVariable()) {
    Set(Stmt::While, nullptr, While->getCond(), While->getBody());
    Result.Header = span({While->getWhileLoc(), While->getRParenLoc()});
  } else if (const auto *Do = llvm::dyn_cast<clang::DoStmt>(S)) {
    Set(Stmt::Do, nullptr, Do->getCond(), Do->getBody());
  } else if (const auto *Switch = llvm::dyn_cast<clang::SwitchStmt>(S)) {
    Set(Stmt::Switch, prelude(Switch->getInit(), Switch->getConditionVariableDeclStmt()),
        Switch->getCond(), Switch->getBody());
  } else if (const auto *Case = llvm::dyn_cast<clang::SwitchCase>(S)) {
    Set(Stmt::Case, nullptr, nullptr, nullptr);
    Result.Children = {branch(Case->getSubStmt())};
  } else if (const auto *Return = llvm::dyn_cast<clang::ReturnStmt>(S)) {
    Set(Stmt::Return, nullptr, Return->getRetValue(), nullptr);
  } else if (llvm::isa<clang::BreakStmt>(S)) {
    Result.Is = Stmt::Break;
  } else if (llvm::isa<clang::ContinueStmt>(S)) {
    Result.Is = Stmt::Continue;
  } else if (llvm::isa<clang::NullStmt>(S)) {
    Result.Is = Stmt::Group;
  } else {
    lowerOther(Result, S);
  }
  return &Result;
}

/// A constructor's initialisers become assignments ahead of its body.
const Stmt *Lowering::body(const clang::FunctionDecl *D) {
  const auto *Constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(D);
  const auto *Block = llvm::dyn_cast<clang::CompoundStmt>(D->getBody());
  LastResort = Block && Block->size() > 1 && !D->getReturnType()->isVoidType() && !D->isMain()
                   ? Block->body_back()
                   : nullptr;
  if (!Constructor)
    return stmt(D->getBody());
  Stmt &Whole = Prog.Stmts.emplace_back();
  Whole.Is = Stmt::Group;
  for (const clang::CXXCtorInitializer *Init : Constructor->inits()) {
    Initialising = Init;
    const Expr *Value = expr(Init->getInit());
    if (Init->isMemberInitializer() && !Init->getMember()->getType()->isReferenceType()) {
      Expr *Self = derive(Expr::Var, Current->Parameters[0]->Ty, Value);
      Self->Named = Current->Parameters[0];
      Expr *Member = derive(Expr::Member, Value->Ty, Value, {Self});
      Member->Selected = field(Init->getMember());
      Value = derive(Expr::Assign, Value->Ty, Value, {Member, Value});
    } else {
      Expr *Unknown = derive(Expr::Opaque, Value->Ty, Value, {Value});
      Unknown->Name = "the constructor of " + Current->Name;
      Value = Unknown;
    }
    Stmt &One = Prog.Stmts.emplace_back();
    One.Is = Stmt::Evaluate;
    One.Value = Value;
    Whole.Children.push_back(&One);
  }
  Whole.Children.push_back(stmt(D->getBody()));
  Whole.Where = Whole.Children.back()->Where;
  return &Whole;
}

} // namespace cuport
