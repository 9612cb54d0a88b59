#include "Analysis/DeviceCode.h"

#include "Analysis/Exits.h"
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

constexpr const char *DefineItHere =
    "move the call out of the loop, or give cuport the file that defines the function";

const char *hintFor(const Expr &Call) {
  const llvm::StringRef Name = Call.Name;
  if (Name == "rand" || Name.contains("_distribution::") || Name.contains("_engine::"))
    return "draw the numbers into an array first, or compute each from its index";
  if (!Call.ReadsClock &&
      (Name.contains("print") || Name.contains("put") || Name.ends_with("operator<<")))
    return "store the values in an array, and print them in a loop of their own";
  return Call.OfLibrary || Call.Is == Expr::HostCall
             ? "move the call out of the loop, or write out what it does"
             : DefineItHere;
}

bool isBits(const Expr &Call) {
  return Call.Name.starts_with("_Bit_") || llvm::any_of(Call.Operands, [](const Expr *Each) {
           return Each->Ty->Bare->Name.starts_with("std::vector<bool");
         });
}

class Checker {
public:
  Checker(const Program &Prog, const Function &In, const Stmt &Nest)
      : Prog(Prog), In(In), Nest(Nest) {
    if (Nest.isImplied() && !In.RunsOnDevice)
      forEachExpr(Nest, [&](const Expr &E) {
        if (E.Callee == &In)
          Result.Forks.insert(&E);
      });
    if (Result.Forks.empty())
      Result.Exits = findExitBranches(Nest);
  }

  void check(const Stmt &Outer) {
    unsigned Labels = 0;
    forEachStmtOnDevice(Outer, [&](const Stmt &S) {
      if (S.Fails && !S.Where.editable())
        fail({Diag::Preprocessor, {"a macro hides an exit"}}, S.Where);
      if (S.Fails ||
          llvm::any_of(Result.Exits, [&](const Stmt *Exit) { return contains(*Exit, S); }))
        return;
      const bool IsOwnVector = S.Declared && S.Value && S.Value->Is == Expr::Allocate &&
                               S.Declared->Ty->From == Type::Vector && S.Declared->isAutomatic();
      for (const Expr *E : {S.Value, S.Step})
        if (E)
          forEachExpr(*E, [&](const Expr &Inner) { check(Inner); });
      if (S.Range && (!isPure(*S.Range) || !isPure(*S.Value)))
        fail({Diag::Unsupported,
              {"a loop over '" + Prog.quote(S.Range->Where) + "', which has effects,"}},
             S.Where);
      for (const Expr *E : {S.Is == Stmt::Evaluate ? S.Value : nullptr, S.Step})
        if (E)
          checkDiscarded(*E);
      if (S.Is == Stmt::Other)
        fail({Diag::Unsupported, {S.Name}}, S.Where);
      if (S.Declared && !IsOwnVector)
        checkLocal(*S.Declared, S);
      // Each label must stand directly in its switch, not inside another statement.
      if (S.Is == Stmt::Switch)
        for (const Stmt *Child : statementsOf(S.body()))
          for (; Child->Is == Stmt::Case; Child = &Child->body())
            ++Labels;
      if (S.Is == Stmt::Case && Labels-- == 0)
        fail({Diag::Unsupported, {"a case label inside another statement"}}, S.Where);
    });
  }

  DeviceCode Result;
  std::optional<Diagnostic> Failure;

private:
  void fail(Diagnostic Why, const Span &Where) {
    if (Failure)
      return;
    for (const Expr *Call : Calls)
      if (Call->Where.inFile() && !Call->Callee->IsLambda)
        Why.Notes.push_back({Call->Where.Begin, "'" + Call->Callee->Name + "' is called here"});
    if (Where.inFile())
      Why.Notes.push_back({Where.Begin, "it is here"});
    Failure = std::move(Why);
  }

  /// Nothing would empty a value that is thrown away.
  void checkDiscarded(const Expr &E) {
    if (!E.IsLValue && E.Ty->OwnsVectors && E.Is != Expr::Resize && E.Is != Expr::Assign)
      fail({Diag::Unsupported, {"discarding the result of '" + Prog.quote(E.Where) + "'"}},
           E.Where);
  }

  void noteOwner(const Type &T) {
    if (!T.OwnsVectors || T.Is != Type::Record || !Result.Owners.insert(T.Bare))
      return;
    Result.Headers.insert("own");
    for (const Field *Each : T.Fields)
      noteOwner(*Each->Ty);
  }

  void checkLocal(const Variable &V, const Stmt &S) {
    if (V.Is == Variable::Parameter && !V.IsReference && V.Ty->OwnsVectors)
      Result.Headers.insert("own");
    if (V.Ty->From == Type::Iterator && !V.IsDeduced && V.Ty->GenericName.empty())
      Result.Iterators.push_back(&V);
    if (!V.isAutomatic() && !V.IsTable)
      fail({Diag::Unsupported, {"the static variable '" + V.Name + "'"}}, S.Where);
    else if (!V.IsReference && V.Ty->OwnsVectors && (S.Declared == &V || !V.Name.empty()) &&
             V.Ty->Size <= MaxLocalBytes)
      noteOwner(*V.Ty);
    else if (!V.IsReference && (V.Ty->HasDestructor || V.Ty->Is == Type::Other))
      fail({Diag::UnsupportedType, {V.Name, whyNotPlain(*V.Ty)}}, S.Where);
    else if (!V.IsReference && V.Ty->Size > MaxLocalBytes)
      fail({Diag::UnsupportedType, {V.Name, "a thread's own data is limited to 16 KiB"}}, S.Where);
  }

  /// A function that calls itself counts its depth. It must change nothing, and pass on only
  /// values, and what it was given or a pointer into that.
  void checkRecursion(const Expr &E) {
    const Function &Callee = *E.Callee;
    bool Fits = Calls.back()->Callee == &Callee && !Callee.Changes && !Callee.ReturnsReference &&
                !E.FixedArguments && canTakeParameters(Prog, Callee) &&
                Callee.Body->Where.editable() && Prog.Text[Callee.Body->Where.Begin] == '{';
    for (const auto &[Parameter, Argument] : llvm::zip(Callee.Parameters, E.Operands)) {
      const Variable *Root = rootVariable(*Argument);
      const bool IsValue =
          Parameter->Ty->Plain &&
          (!Parameter->IsReference || (!Parameter->Ty->isIntegral() &&
                                       (Argument->Is == Expr::Temporary ||
                                        (Root && !Root->IsReference && Root->Owner == &Callee))));
      Fits &= IsValue || passesOn(*Argument, *Parameter) || movesOn(*Argument, *Parameter);
    }
    if (!Fits)
      return fail({Diag::Recursion, {Callee.Name}}, E.Where);
    Result.Calls.push_back(&E);
    Result.Recursive.insert(&Callee);
    Result.RecursiveCalls.insert(&E);
  }

  void checkCall(const Expr &E) {
    const Function &Callee = *E.Callee;
    if (llvm::any_of(Calls, [&](const Expr *Call) { return Call->Callee == &Callee; }))
      return checkRecursion(E);
    // Where a lambda comes from says more than what it does.
    if (Callee.IsLambda && E[0].Is == Expr::Var)
      checkVariable(E[0]);
    if (Calls.size() >= MaxCallDepth)
      return fail({Diag::TooComplex, {"the depth of calls"}}, E.Where);
    if (!Callee.RunsOnDevice && llvm::is_contained(Callee.Declarations, Nowhere))
      return fail({Diag::OpaqueCall, {Callee.Name, DefineItHere}}, E.Where);
    Result.Calls.push_back(&E);
    if (Result.Callees.insert(&Callee)) {
      Calls.push_back(&E);
      for (const Variable *Parameter : Callee.Parameters)
        checkLocal(*Parameter, *Callee.Body);
      check(*Callee.Body);
      Calls.pop_back();
    }
    for (const Variable *Global : Result.Globals.lookup(&Callee)) {
      if (E.FixedArguments)
        failOnGlobal(*Global, Callee, E.Where);
      useGlobal(*Global, E.Where);
    }
  }

  void failOnGlobal(const Variable &V, const Function &Callee, const Span &Where) {
    fail({Diag::GlobalInCallee, {V.Name, Callee.Name}}, Where);
  }

  /// A callee takes each global as one more parameter, which has the global as its default.
  void useGlobal(const Variable &V, const Span &Where) {
    const Function *User = Calls.empty() ? &In : &Calls.back()->Callee->outermost();
    if (&User->outermost() == &In.outermost() || (V.IsTable && V.Owner == User))
      return;
    const bool Shadowed = llvm::any_of(Prog.Variables, [&](const Variable &Other) {
      return Other.Name == V.Name && Other.Owner && &Other.Owner->outermost() == User;
    });
    // A lambda captures that parameter, and so must not outlive the call.
    const bool InLambda = Calls.back()->Callee->IsLambda;
    const auto Outlives = [&](const Expr *Call) {
      return Call->Callee == User &&
             (Call->Ty->IsClosure || !(Call->Ty->Plain || Call->Ty->Is == Type::Void));
    };
    if (V.Is != Variable::Global || Shadowed ||
        (InLambda &&
         (User->IsLambda || llvm::any_of(Calls, Outlives) ||
          llvm::none_of(Calls, [&](const Expr *Call) { return Call->Callee == User; }))))
      return failOnGlobal(V, *User, Where);
    // A nest outside the class could not pass a private table.
    if (canTakeParameters(Prog, *User) && Prog.canName(V, *User, User->ParameterEnds.front()) &&
        !(V.IsConstexpr && V.VisibleFrom == Nowhere && !InLambda && User->Class &&
          User->Class->Bare == V.Class))
      Result.Globals[User].insert(&V);
    else if (V.IsConstexpr && !InLambda && !User->RunsOnDevice && User->Body->Is == Stmt::Block &&
             User->Body->Where.editable() && Prog.Text[User->Body->Where.Begin] == '{' &&
             (V.VisibleFrom <= User->Body->Where.Begin ||
              (User->Class && User->Class->Bare == V.Class)))
      Result.Tables[User].insert(&V);
    else
      failOnGlobal(V, *User, Where);
  }

  /// A lambda from before the nest is declared again in the kernel.
  void useLambda(const Variable &V, const Span &Where) {
    const Stmt *S = V.Declaration;
    if (!S || !S->Value || S->Value->Is != Expr::Closure || !V.isAutomatic() ||
        !S->Where.editable() || V.IsReference ||
        !In.outermost().Body->Where.contains(V.DeclaredAt)) {
      Diagnostic Why{Diag::Unsupported,
                     {"a call of the lambda '" + V.Name + "', which is made elsewhere,"}};
      if (V.DeclaredAt != Nowhere)
        Why.Notes.push_back(
            {V.DeclaredAt, "the loop can port if this is a function template's parameter, and the "
                           "caller that makes the lambda can name all that the loop uses"});
      return fail(std::move(Why), Where);
    }
    if (llvm::is_contained(Result.Repeated, S))
      return;
    Result.Repeated.push_back(S);
    check(*S);
  }

  /// Whether V keeps its value from the offset From to the end of its scope there, or of the nest
  /// if that comes first.
  bool isSteady(const Variable &V, unsigned From) const {
    if (!V.Assigned || V.Ty->Const)
      return true;
    const Function &Owner = V.Owner ? *V.Owner : In;
    const Stmt *Scope = Owner.Body;
    forEachStmt(*Owner.Body, [&](const Stmt &S) {
      Scope = (S.Is == Stmt::Block || S.IsLoop) && S.Where.contains(From) ? &S : Scope;
    });
    const unsigned Until =
        &Owner == &In && !In.Unstructured && Scope->Where.contains(Nest.Where.Begin)
            ? Nest.Where.End
            : Nowhere;
    return V.Escapes.empty() && V.isAutomatic() &&
           llvm::none_of(Scope->Children, [&](const Stmt *S) {
             return S->Where.End > From && S->Where.Begin < Until &&
                    assignedVariables(*S).contains(&V);
           });
  }

  void checkClosure(const Expr &E) {
    Result.CapturesThis |= E.CapturesThis && Calls.empty();
    for (const Expr *Copy : E.Operands) {
      if (Copy->IsLValue)
        continue;
      bool Steady = !Copy->Ty->HasDestructor && isPure(*Copy);
      forEachExpr(*Copy, [&](const Expr &Part) {
        Steady &= Part.Is == Expr::Var ? isSteady(*Part.Named, E.Where.Begin)
                                       : Nest.Where.contains(E.Where.Begin) ||
                                             (Part.Is != Expr::Index && Part.Is != Expr::Deref &&
                                              Part.Is != Expr::Call && Part.Is != Expr::Member);
      });
      if (!Steady)
        fail({Diag::Unsupported,
              {"a lambda that copies '" +
               (loadedVariable(*Copy) ? loadedVariable(*Copy)->Name : Prog.quote(Copy->Where)) +
               "', which may then change,"}},
             E.Where);
    }
    // All of a lambda is compiled, whether or not it is called.
    for (const Function *Body : E.Bodies) {
      Expr Call = E;
      Call.Is = Expr::Call;
      Call.Callee = Body;
      if (!Result.Callees.insert(Body))
        continue;
      Calls.push_back(&Call);
      for (const Variable *Parameter : Body->Parameters)
        checkLocal(*Parameter, *Body->Body);
      check(*Body->Body);
      Calls.pop_back();
    }
  }

  void checkVariable(const Expr &E) {
    const Variable &V = *E.Named;
    if (V.Ty->IsClosure && !Nest.Where.contains(V.DeclaredAt) && V.Is != Variable::Self &&
        (!V.Owner || !Result.Callees.contains(V.Owner)))
      useLambda(V, E.Where);
    else if (!V.isAutomatic())
      useGlobal(V, E.Where);
    // `config::scale` becomes the parameter `scale`.
    if (V.isAutomatic() || !llvm::StringRef(Prog.text(E.Where)).contains("::"))
      return;
    const Edit Bare{E.Where.Begin, E.Where.End, V.Name};
    if (!E.Where.Exact)
      fail({Diag::NotVisible, {V.Name}}, E.Where);
    else if (!llvm::is_contained(Result.Edits, Bare))
      Result.Edits.push_back(Bare);
  }

  /// Whether V is a vector from before the nest whose elements nothing else uses.
  bool isBuffer(const Variable &V) const {
    if (V.Is != Variable::Local || V.Owner != &In || V.Captured ||
        Nest.Where.contains(V.DeclaredAt))
      return false;
    int Others = 0;
    forEachExpr(*In.Body, [&](const Expr &E) {
      if (!Nest.Where.contains(E.Where.Begin))
        Others +=
            (E.Named == &V) - ((E.Is == Expr::Resize || E.Is == Expr::Size) && E[0].Named == &V);
    });
    return Others == 0;
  }

  void check(const Expr &E) {
    if (Failure)
      return;
    for (const Edit &Each : E.DeviceEdits)
      if (!llvm::is_contained(Result.Edits, Each))
        Result.Edits.push_back(Each);
    if (E.Header)
      Result.Headers.insert(E.Header);
    Result.MayFail |= E.MayFail;
    if (E.Owns || E.Is == Expr::Temporary)
      noteOwner(*E.Ty);
    if (E.Operator == Op::Comma || (E.Is == Expr::Cast && E.Ty->Is == Type::Void))
      checkDiscarded(E[0]);

    if (renews(E) && Calls.empty() && isBuffer(*E[0].Named))
      Result.Renewed.insert(E[0].Named);
    const bool IsComplex = E.Ty->Is == Type::Complex ||
                           llvm::StringRef(declare(*E.Ty, "")).contains("cuport::complex");
    Result.UsesComplex |= IsComplex;
    if (IsComplex && Prog.Facts.FixedComplex)
      fail(*Prog.Facts.FixedComplex, E.Where);
    else if (E.Is == Expr::Allocate && E.HostOnly)
      fail({Diag::Unsupported, {"this memory allocation"}}, E.Where);
    else if (E.HostOnly)
      fail({Diag::Unsupported,
            {E.Is == Expr::Closure ? "a lambda that is mutable or copies '*this'"
                                   : "this use of '" + Prog.quote(E.Where) + "'"}},
           E.Where);
    else if (E.Owns)
      return;
    else if (E.Is == Expr::Opaque && isBits(E))
      fail({Diag::UnsupportedType,
            {Prog.quote(E.Where), "a std::vector<bool> holds bits; use std::vector<char>"}},
           E.Where);
    else if (E.Is == Expr::HostCall || (E.Is == Expr::Opaque && E.IsCall))
      fail({Diag::OpaqueCall, {E.Name, hintFor(E)}}, E.Where);
    else if (E.Is == Expr::Opaque)
      fail({Diag::Unsupported, {E.Name}}, E.Where);
    else if (E.Ty->Volatile || (E.Ty->Is == Type::Other && E.Is != Expr::Literal))
      fail({Diag::UnsupportedType, {Prog.quote(E.Where), whyNotPlain(*E.Ty)}}, E.Where);
    else if (E.Ty->Reversed && E.IsLValue && E.Is != Expr::Temporary && E.Is != Expr::Assign &&
             (E.Is != Expr::Var || E.Named->IsReference ||
              !(Nest.Where.contains(E.Named->DeclaredAt) ||
                (!Calls.empty() && E.Named->Owner == Calls.back()->Callee))))
      fail({Diag::Unsupported, {"a reverse iterator from outside the loop"}}, E.Where);
    else if (E.Is == Expr::Var)
      checkVariable(E);
    else if (E.Is == Expr::Closure)
      checkClosure(E);
    else if (E.Is == Expr::Math && Prog.ReadsErrno && maySetErrno(E.Name))
      fail({Diag::Errno, {E.Name}}, E.Where);
    else if (E.Is == Expr::Call && !Result.Forks.contains(&E))
      checkCall(E);
  }

  const Program &Prog;
  const Function &In;
  const Stmt &Nest;
  std::vector<const Expr *> Calls;
};

} // namespace

std::variant<DeviceCode, Diagnostic> checkDeviceCode(const Program &Prog, const Function &F,
                                                     const Stmt &Nest,
                                                     llvm::ArrayRef<const Stmt *> Repeated) {
  Checker Check(Prog, F, Nest);
  for (const Stmt *S : Repeated) {
    Check.Result.Repeated.push_back(S);
    Check.check(*S);
  }
  Check.check(Nest);
  if (Check.Failure)
    return *Check.Failure;
  llvm::sort(Check.Result.Repeated,
             [](const Stmt *A, const Stmt *B) { return A->Where.Begin < B->Where.Begin; });
  return Check.Result;
}

bool canTakeParameters(const Program &Prog, const Function &F) {
  return !F.FixedSignature && (!F.IsExternal || Prog.Closed) && !F.IsLambda &&
         F.ParameterEnds.back() != Nowhere &&
         llvm::all_of(F.ParameterEnds,
                      [&](unsigned End) { return Prog.reaches(End, F.ParameterEnds.front()); }) &&
         (F.TemplateParameters.empty() || F.ParameterEnds.size() == 1);
}

bool passesOn(const Expr &Argument, const Variable &Parameter) {
  return Parameter.IsReference ? Argument.Is == Expr::Var && Argument.Named == &Parameter
                               : loadedVariable(Argument) == &Parameter && !Parameter.Assigned;
}

bool movesOn(const Expr &Argument, const Variable &Parameter) {
  const Expr &Sum = Argument.Is == Expr::Address ? Argument[0] : Argument;
  const bool Offsets =
      Argument.Is == Expr::Address
          ? Sum.Is == Expr::Index
          : Sum.Is == Expr::Binary && (Sum.Operator == Op::Add || Sum.Operator == Op::Subtract);
  return Parameter.Ty->Is == Type::Pointer && !Parameter.IsReference &&
         Parameter.Ty->Element->Plain && Offsets &&
         (passesOn(Sum[0], Parameter) || movesOn(Sum[0], Parameter));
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
