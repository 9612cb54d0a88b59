#include "Analysis/DeviceCode.h"

#include "IR/Walk.h"

#include "llvm/ADT/StringRef.h"

namespace cuport {
namespace {

/// The device reserves this much for each of the quarter of a million threads that it can hold.
constexpr uint64_t MaxLocalBytes = 16 * 1024;
constexpr size_t MaxCallDepth = 32;

bool maySetErrno(llvm::StringRef Name) {
  return llvm::none_of(std::initializer_list<llvm::StringRef>{"abs", "labs", "llabs", "fabs",
                                                              "fmin", "fmax", "is", "floor", "ceil",
                                                              "trunc", "round", "copysign"},
                       [&](llvm::StringRef Safe) { return Name.starts_with(Safe); });
}

class Checker {
public:
  explicit Checker(const Program &Prog) : Prog(Prog) {}

  void check(const Stmt &Outer) {
    unsigned Labels = 0;
    forEachStmt(Outer, [&](const Stmt &S) {
      if (S.Is == Stmt::Other)
        fail({Diag::Unsupported, {S.Name}}, S.Where);
      if (S.Declared)
        checkLocal(*S.Declared, S);
      // Each label must stand directly in its switch, not inside another statement.
      if (S.Is == Stmt::Switch)
        for (const Stmt *Child : statementsOf(S.body()))
          for (; Child->Is == Stmt::Case; Child = &Child->body())
            ++Labels;
      if (S.Is == Stmt::Case && Labels-- == 0)
        fail({Diag::Unsupported, {"a case label inside another statement"}}, S.Where);
    });
    forEachExpr(Outer, [&](const Expr &E) { check(E); });
  }

  DeviceCode Result;
  std::optional<Diagnostic> Failure;

private:
  void fail(Diagnostic Why, const Span &Where) {
    if (Failure)
      return;
    for (const Expr *Call : Calls)
      if (Call->Where.inFile())
        Why.Notes.push_back({Call->Where.Begin, "'" + Call->Callee->Name + "' is called here"});
    if (Where.inFile())
      Why.Notes.push_back({Where.Begin, "it is here"});
    Failure = std::move(Why);
  }

  void checkLocal(const Variable &V, const Stmt &S) {
    if (!V.isAutomatic())
      fail({Diag::Unsupported, {"the static variable '" + V.Name + "'"}}, S.Where);
    else if (!V.IsReference && V.Ty->Is != Type::Pointer && !V.Ty->Plain)
      fail({Diag::UnsupportedType, {V.Name, whyNotPlain(*V.Ty)}}, S.Where);
    else if (!V.IsReference && V.Ty->Size > MaxLocalBytes)
      fail({Diag::UnsupportedType, {V.Name, "a thread's own data is limited to 16 KiB"}}, S.Where);
  }

  void checkCall(const Expr &E) {
    const Function &Callee = *E.Callee;
    if (llvm::any_of(Calls, [&](const Expr *Call) { return Call->Callee == &Callee; }))
      return fail({Diag::Recursion, {Callee.Name}}, E.Where);
    if (Calls.size() >= MaxCallDepth)
      return fail({Diag::TooComplex, {"the depth of calls"}}, E.Where);
    if (!Callee.RunsOnDevice && llvm::is_contained(Callee.Declarations, Nowhere))
      return fail({Diag::OpaqueCall, {Callee.Name}}, E.Where);
    if (!Result.Callees.insert(&Callee))
      return;
    Calls.push_back(&E);
    for (const Variable *Parameter : Callee.Parameters)
      checkLocal(*Parameter, *Callee.Body);
    check(*Callee.Body);
    Calls.pop_back();
  }

  void check(const Expr &E) {
    if (Failure)
      return;
    if (E.DeviceEdit && !llvm::is_contained(Result.Edits, *E.DeviceEdit))
      Result.Edits.push_back(*E.DeviceEdit);
    if (E.Is == Expr::HostCall || E.Is == Expr::Opaque)
      fail({E.IsCall || E.Is == Expr::HostCall ? Diag::OpaqueCall : Diag::Unsupported, {E.Name}},
           E.Where);
    else if (E.Ty->Volatile || (E.Ty->Is == Type::Other && E.Is != Expr::Literal))
      fail({Diag::UnsupportedType, {Prog.quote(E.Where), whyNotPlain(*E.Ty)}}, E.Where);
    else if (E.Is == Expr::Var && !Calls.empty() && !E.Named->isAutomatic())
      fail({Diag::GlobalInCallee, {E.Named->Name, Calls.back()->Callee->Name}}, E.Where);
    else if (E.Is == Expr::Math && Prog.ReadsErrno && maySetErrno(E.Name))
      fail({Diag::Errno, {E.Name}}, E.Where);
    else if (E.Is == Expr::Call)
      checkCall(E);
  }

  const Program &Prog;
  std::vector<const Expr *> Calls;
};

} // namespace

std::variant<DeviceCode, Diagnostic> checkDeviceCode(const Program &Prog, const Stmt &Nest) {
  Checker Check(Prog);
  Check.check(Nest);
  if (Check.Failure)
    return *Check.Failure;
  return Check.Result;
}

std::string whyNotPlain(const Type &T) {
  if (T.Volatile)
    return "it is volatile";
  if (T.Is == Type::Array)
    return whyNotPlain(*T.Element);
  if (T.Is == Type::Pointer)
    return "it holds host pointers";
  for (const Field *Member : T.Fields)
    if (Member->IsReference || (!Member->Ty->Plain && !T.HasDestructor))
      return Member->IsReference ? "it holds a reference" : whyNotPlain(*Member->Ty);
  return "the device has no '" + T.Bare->Name + "'";
}

} // namespace cuport
