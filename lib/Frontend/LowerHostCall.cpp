// Lowers the calls that only the host can make, but whose effects on memory are known.

#include "Frontend/Lowering.h"

namespace cuport {

/// Output of numbers and literals, and rand.
const Expr *Lowering::hostCall(const clang::CallExpr *E, const clang::FunctionDecl *Callee) {
  const std::string Name = Callee->getNameAsString();
  if (!llvm::is_contained(
          {"printf", "fprintf", "puts", "fputs", "putchar", "fflush", "rand", "operator<<"},
          Name) ||
      llvm::isa<clang::CXXMemberCallExpr>(E))
    return nullptr;
  Expr *Result = make(Expr::HostCall, E);
  Result->Name = Name;
  bool HasStream = Name != "operator<<";
  Result->Is = !HasStream && hasOwnStreamBuffers() ? Expr::Opaque : Result->Is;
  Result->IsCall = Result->OfLibrary = Result->Is == Expr::Opaque;
  for (const clang::Expr *Argument : E->arguments()) {
    const clang::Expr *Bare = Argument->IgnoreParenImpCasts();
    const auto *Named = llvm::dyn_cast<clang::DeclRefExpr>(Bare);
    if (Named && isLibrary(Named->getDecl()) &&
        llvm::is_contained({"stdout", "stderr", "cout", "cerr", "endl", "flush"},
                           Named->getDecl()->getNameAsString())) {
      HasStream |= Argument == E->getArg(0);
      continue;
    }
    if (llvm::isa<clang::StringLiteral>(Bare))
      continue;
    const auto *Chained = llvm::dyn_cast<clang::CXXOperatorCallExpr>(Bare);
    if (Chained && Argument == E->getArg(0) && Chained->getDirectCallee() &&
        isLibrary(Chained->getDirectCallee())) {
      Result->Operands.push_back(hostCall(Chained, Chained->getDirectCallee()));
      if (!Result->Operands.back())
        return nullptr;
      HasStream = true;
    } else if (Argument->getType()->isArithmeticType()) {
      Result->Operands.push_back(value(Argument));
    } else {
      return nullptr;
    }
  }
  return HasStream ? Result : nullptr;
}

/// Reading a clock, and arithmetic on what it gave.
const Expr *Lowering::clockCall(const clang::Expr *E, const clang::FunctionDecl *Callee,
                                llvm::ArrayRef<const clang::Expr *> Arguments) {
  const std::string Name = Callee->getQualifiedNameAsString();
  const bool Reads = llvm::is_contained({"clock", "omp_get_wtime"}, Name) ||
                     llvm::StringRef(Name).ends_with("_clock::now");
  if (!isLibrary(Callee) || (!Reads && !Name.starts_with("std::chrono::")))
    return nullptr;
  std::vector<const clang::Expr *> All(Arguments.begin(), Arguments.end());
  if (const auto *Member = llvm::dyn_cast<clang::CXXMemberCallExpr>(E))
    All.insert(All.begin(), Member->getImplicitObjectArgument());
  const auto *Operator = llvm::dyn_cast<clang::CXXOperatorCallExpr>(E);
  const bool Assigns = Operator && Operator->isAssignmentOp();
  if (!type(E->getType())->Plain || (E->isGLValue() && !Assigns) ||
      (Operator &&
       llvm::is_contained({clang::OO_PlusPlus, clang::OO_MinusMinus}, Operator->getOperator())) ||
      llvm::any_of(All, [&](const clang::Expr *Each) { return !type(Each->getType())->Plain; }))
    return nullptr;
  Expr *Result = make(Expr::HostCall, E);
  Result->Name = Callee->getNameAsString();
  Result->ReadsClock = Reads;
  Result->IsLValue = false;
  for (const clang::Expr *Each : llvm::drop_begin(All, Assigns ? 1 : 0))
    Result->Operands.push_back(value(Each));
  if (!Assigns)
    return Result;
  Expr *Update = make(Expr::Assign, E, {lvalue(All[0]), Result});
  Update->Operator = Op::Add;
  return Update;
}

/// A function of C that fills in the time, or a call of MPI.
const Expr *Lowering::systemCall(const clang::CallExpr *E, const clang::FunctionDecl *Callee) {
  if (!Callee->isExternC() || Callee->hasBody())
    return nullptr;
  const std::string Name = Callee->getNameAsString();
  const bool IsClock = llvm::is_contained(
      {"gettimeofday", "clock_gettime", "getrusage", "time", "times", "MPI_Wtime"}, Name);
  const bool IsMessage =
      llvm::is_contained({"MPI_Send", "MPI_Recv", "MPI_Sendrecv", "MPI_Isend", "MPI_Irecv",
                          "MPI_Wait", "MPI_Waitall", "MPI_Bcast", "MPI_Reduce", "MPI_Allreduce"},
                         Name) &&
      Prog.text(span(E->getSourceRange())).starts_with(Name);
  if (!IsClock && !IsMessage && Name != "MPI_Barrier")
    return nullptr;
  Expr *Result = make(Expr::HostCall, E);
  Result->Name = Name;
  Result->ReadsClock = IsClock;
  Result->IsMessage = IsMessage;
  for (const clang::Expr *Argument : E->arguments()) {
    // MPI's handles and sentinels are casts of its own objects.
    if (Prog.text(span(Argument->getSourceRange())).starts_with("MPI_") &&
        Argument->getEndLoc().isMacroID() && Argument->isEvaluatable(Context))
      continue;
    const auto *Cast = llvm::dyn_cast<clang::ImplicitCastExpr>(Argument);
    if (Cast && Cast->getCastKind() == clang::CK_BitCast)
      Argument = Cast->getSubExpr();
    const auto *Address = llvm::dyn_cast<clang::UnaryOperator>(Argument->IgnoreParenImpCasts());
    if (!IsClock || !Argument->getType()->isPointerType() ||
        Argument->IgnoreParenImpCasts()->isNullPointerConstant(
            Context, clang::Expr::NPC_ValueDependentIsNotNull)) {
      Result->Operands.push_back(value(Argument));
    } else if (Address && Address->getOpcode() == clang::UO_AddrOf) {
      const Expr *Filled = lvalue(Address->getSubExpr());
      Result->Operands.push_back(derive(Expr::Assign, Filled->Ty, Result,
                                        {Filled, derive(Expr::Literal, Filled->Ty, Result, {})}));
    } else {
      return nullptr;
    }
  }
  return Result;
}

} // namespace cuport
