// Plans the small rewrites that let the nest's text and its callees' run on the device.

#include "Plan/Captures.h"

#include "IR/Walk.h"
#include "Plan/FreshNames.h"

#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

class EditPlanner {
public:
  EditPlanner(const Program &Prog, NestPlan &Plan) : Prog(Prog), Plan(Plan), Nest(*Plan.Nest) {}

  std::optional<Diagnostic> plan() {

    for (const auto &[Operand, Source] : Nest.LibraryUses) {
      const Capture *C = Source ? Plan.capture(*Source) : nullptr;
      // A smart pointer is gone from the text where the member behind it is a parameter.
      const bool IsGone = llvm::any_of(Plan.KernelEdits, [&](const Edit &E) {
        return !E.Wraps && E.Begin == Operand->Where.Begin && E.End > Operand->Where.End;
      });
      if (!IsGone &&
          (!C || Source->Used.Mirrored || C->Is == Capture::Mirror || C->Is == Capture::InPlace))
        wrap(Operand->Where,
             Operand->Ty->From == Type::StdArray ? "cuport::array_of(" : "cuport::view(");
    }
    for (const Expr *E : Nest.Resizes)
      if (E->DeviceEdits.empty())
        editResize(*E);
    // Of two brackets around the same text, the first is the outer.
    for (const Edit &E : Plan.Code.Edits)
      add(E);
    for (const Function *Callee : Plan.Code.Callees)
      ownParameters(*Callee);
    for (const Check &C : Nest.Checks)
      editCheck(C);
    for (const auto &[Array, How] : Plan.Shared)
      if (How.Is == Sharing::Atomic || How.Is == Sharing::PerBlock)
        for (const Update *U : How.Updates)
          makeAtomic(*U);
    for (const Function *Callee : Plan.Code.Callees)
      if (Plan.Code.Globals.contains(Callee) || Plan.Code.Recursive.contains(Callee))
        addParameters(*Callee);
    for (const auto &[Callee, Tables] : Plan.Code.Tables)
      for (const Variable *V : Tables) {
        prepend(*Callee, "CUPORT_LOCAL_TABLE(" + V->Name + ", " + V->QualifiedName + ");");
        if (V->ConstAt != Nowhere)
          add({V->ConstAt, V->ConstAt + unsigned(std::string_view("const").size()), "constexpr"});
      }
    for (const Stmt *Declaration : Plan.Code.Repeated)
      captureGlobals(*Declaration);
    captureGlobals(*Plan.Source);
    for (const Pragma &P : Prog.Facts.Pragmas)
      if (Plan.Source->Where.contains(P.Where.Begin))
        add({P.Where.Begin, P.Where.End, ""});
    for (const Variable *V : Plan.Code.Iterators)
      if (llvm::none_of(Plan.Kernels,
                        [&](const Kernel &K) {
                          return llvm::any_of(K.Nodes, [&](const Node *N) {
                            return K.axisOf(*N) && N->Source->Header.contains(V->DeclaredAt);
                          });
                        }) &&
          !retypeIterator(*V))
        Failure = {Diag::UnsupportedType,
                   {V->Name, "declare it with 'auto', since the device's iterators are pointers"}};
    return Failure;
  }

private:
  bool isOwn(unsigned Offset) const { return Plan.In->outermost().Body->Where.contains(Offset); }

  void add(const Edit &E) {
    std::vector<Edit> &Edits = isOwn(E.Begin) ? Plan.KernelEdits : Plan.HostEdits;
    if (!llvm::is_contained(Edits, E))
      Edits.push_back(E);
  }

  void wrap(const Span &Where, const std::string &Opening) {
    if (!Where.Exact) {
      Failure = {Diag::Preprocessor,
                 {"a macro or a header hides what must be rewritten for the device"}};
      return;
    }
    add({Where.Begin, Where.End, Opening, /*Wraps=*/true});
  }

  /// `std::vector<T>::iterator it = v.begin()` becomes `auto it = v.begin()`, unless that converts.
  bool retypeIterator(const Variable &V) {
    const Stmt *S = V.Declaration;
    if (!S || !S->Value || !S->Where.editable() || V.IsReference || V.Ty->Const || V.Ty->Reversed ||
        V.Owner->outermost().IsInstantiation)
      return false;
    const Expr *Start = S->Value;
    while (Start->Is == Expr::Binary && Start->Ty->Is == Type::Pointer)
      Start = Start->Operands[0];
    const llvm::StringRef Written = Prog.text(S->Value->Where);
    if (Start->Is != Expr::Data ||
        !llvm::StringRef(Prog.text(V.DeclaredAt + V.Name.size(), S->Where.End))
             .ltrim()
             .starts_with('=') ||
        V.Ty->Element->Const !=
            ((*Start)[0].Ty->Const || Written.contains(".cbegin()") || Written.contains(".cend()")))
      return false;
    if (llvm::none_of(Plan.Code.Iterators, [&](const Variable *Other) {
          return S->Where.contains(Other->DeclaredAt) && Other->DeclaredAt < V.DeclaredAt;
        }))
      add({S->Where.Begin, V.DeclaredAt, "auto "});
    return true;
  }

  /// In a kernel a global is a parameter, which a lambda has to capture.
  void captureGlobals(const Stmt &S) {
    forEachExpr(S, [&](const Expr &E) {
      if (E.Is != Expr::Closure)
        return;
      for (const Function *Body : E.Bodies)
        captureGlobals(*Body->Body);
      std::vector<std::string> Names;
      for (const Capture &C : Plan.Captures)
        if (C.Is != Capture::Constant && C.Source->Var && !C.Source->Var->isAutomatic() &&
            llvm::any_of(C.Offsets, [&](unsigned At) { return E.Where.contains(At); }))
          Names.push_back("&" + C.Name);
      if (!Names.empty())
        addCaptures(E.Where, llvm::join(Names, ", "));
    });
  }

  /// The same for a callee's lambdas. Returns those of Globals that S uses.
  VariableSet captureParameters(const Stmt &S, const VariableSet &Globals) {
    VariableSet Used;
    forEachExpr(S, [&](const Expr &E) {
      if (E.Is == Expr::Var && Globals.contains(E.Named))
        Used.insert(E.Named);
      if (E.Is == Expr::Call)
        Used.insert_range(Plan.Code.Globals.lookup(E.Callee));
      if (E.Is != Expr::Closure)
        return;
      VariableSet Inside;
      for (const Function *Body : E.Bodies)
        Inside.insert_range(captureParameters(*Body->Body, Globals));
      std::vector<std::string> Names;
      for (const Variable *V : Inside)
        Names.push_back("&" + V->Name);
      if (!Names.empty())
        addCaptures(E.Where, llvm::join(Names, ", "));
      Used.insert_range(Inside);
    });
    return Used;
  }

  void addCaptures(const Span &Lambda, const std::string &Names) {
    llvm::StringRef Rest = Prog.text(Lambda);
    if (!Lambda.Exact || !Rest.consume_front("[")) {
      Failure = {Diag::Preprocessor, {"a macro hides a lambda that uses a global"}};
      return;
    }
    Rest = Rest.ltrim();
    if (Rest.starts_with("&") && llvm::is_contained({',', ']'}, Rest.drop_front().ltrim().front()))
      return;
    const bool ByCopy = Rest.consume_front("=");
    const unsigned At = Lambda.End - Rest.size();
    add({At, At, ByCopy ? ", " + Names : Rest.starts_with("]") ? Names : Names + ", "});
  }

  void editResize(const Expr &E) {
    const llvm::StringRef After =
        E[0].Where.Exact ? llvm::StringRef(Prog.text(E[0].Where.End, E.Where.End)).ltrim() : "";
    if (After.starts_with("->"))
      Failure = {Diag::Unsupported,
                 {"resizing '" + Prog.quote(E[0].Where) + "' through a pointer"}};
    wrap(E[0].Where, "cuport::resizing(");
  }

  void ownParameters(const Function &Callee) {
    const Span &Body = Callee.Body->Where;
    for (const Variable *V : Callee.Parameters) {
      if (V->IsReference || !V->Ty->OwnsVectors)
        continue;
      if (!Body.editable() || Prog.Text[Body.Begin] != '{') {
        Failure = {Diag::Preprocessor,
                   {"a macro or a header hides the body of '" + Callee.Name + "'"}};
        return;
      }
      const llvm::StringRef Gap =
          llvm::StringRef(Prog.text(Body)).drop_front().take_while(llvm::isSpace);
      add({Body.Begin + 1, Body.Begin + 1,
           (Gap.contains('\n') ? "\n" + Gap.rsplit('\n').second.str() : " ") +
               "CUPORT_OWN_PARAMETER(" + V->Name + ");"});
    }
  }

  void editCheck(const Check &C) {
    if (C.Branch && isOwn(C.Branch->Where.Begin)) {
      add({C.Branch->Where.Begin, C.Branch->Where.End,
           "CUPORT_FAIL(/* the host runs the loop again */);"});
      Plan.KeepsOriginal = true;
    } else if (C.Branch) {
      const Span &Where = C.Branch->Where;
      add({Where.Begin, Where.End - (C.Branch->Is == Stmt::Block ? 0 : 1),
           C.Branch->Warns ? "CUPORT_WARN(" : "CUPORT_FAIL(",
           /*Wraps=*/true});
      if (C.Branch->Is == Stmt::Block)
        add({Where.End, Where.End, ";"});
    } else if (C.Source->Is == Expr::Assert && Plan.MayFail) {
      const Span &Where = C.Source->Where;
      if (!Where.editable() || !Prog.text(Where).starts_with("assert"))
        Failure = {Diag::Preprocessor, {"a macro hides an assert"}};
      add({Where.Begin, Where.Begin + unsigned(std::string_view("assert").size()),
           "CUPORT_ASSERT"});
    }
  }

  void makeAtomic(const Update &U) {
    const Span &Target = U.Target->Where;
    if (U.Is == Update::Constant)
      return wrap(Target, "cuport::marked(");
    if (U.Assignment->Operator != Op::None)
      return wrap(Target, "cuport::atomic(");
    const Span &Whole = U.Source->Where, &Amount = U.Amount->Where;
    const bool Simple =
        withoutCasts(*U.Amount).Is != Expr::Binary || withoutCasts(*U.Amount).Operator != Op::Comma;
    const char *Verb = U.Is == Update::Minimum   ? ").minimum("
                       : U.Is == Update::Maximum ? ").maximum("
                       : U.Is == Update::And     ? ") &= "
                       : U.Is == Update::Or      ? ") |= "
                       : U.Is == Update::Xor     ? ") ^= "
                       : U.Subtracts             ? ") -= "
                                                 : ") += ";
    if (!Simple)
      Failure = {Diag::Unsupported, {"'" + Prog.quote(Whole) + "'"}};
    if (Whole.Begin != Target.Begin)
      add({Whole.Begin, Target.Begin, ""});
    add({Target.Begin, Target.End, "cuport::atomic(", /*Wraps=*/true});
    add({Target.End, Amount.Begin, Verb + 1});
    add({Amount.End, Whole.End, U.Is == Update::Minimum || U.Is == Update::Maximum ? ");" : ";"});
  }

  void prepend(const Function &Callee, const std::string &Statement) {
    const unsigned First = Callee.Body->body().Where.Begin;
    const llvm::StringRef Indent = Prog.text(Prog.lineStart(First), First);
    add({First, First, Statement + (Indent.trim().empty() ? "\n" + Indent.str() : " ")});
  }

  /// `double f(double x)` becomes `double f(double x, const double* table = ::table, int depth =
  /// 0)`.
  void addParameters(const Function &Callee) {
    const VariableSet Globals = Plan.Code.Globals.lookup(&Callee);
    const bool Recurs = Plan.Code.Recursive.contains(&Callee);
    const std::string Depth =
        FreshNames(Prog).take(Prog.Facts.Identifiers.contains("depth") ? "gpu_depth" : "depth");
    const size_t Skip =
        llvm::any_of(Callee.Parameters, [](const Variable *V) { return V->Is != Variable::Self; })
            ? 0
            : 2;
    for (const unsigned End : Callee.ParameterEnds) {
      const bool IsFirst = End == Callee.ParameterEnds[0];
      std::string Text;
      for (const Variable *V : Globals)
        Text += ", " + declareGlobal(*V, Callee) + (IsFirst ? " = " + V->QualifiedName : "");
      if (Recurs)
        Text += ", int " + Depth + (IsFirst ? " = 0" : "");
      const llvm::StringRef Before = llvm::StringRef(Prog.text(0, End)).rtrim();
      add({Skip && Before.ends_with("void") ? unsigned(Before.size() - 4) : End, End,
           Text.substr(Skip)});
    }
    for (const Mention &M : mentionsIn(Prog, Callee.Body->Where)) {
      if (!M.CompileTime || !Globals.contains(M.Var) || M.Var->Ty->Is != Type::Array)
        continue;
      if (const std::optional<Edit> Size = sizeOfType(M, Callee))
        add(*Size);
      else
        Failure = {Diag::GlobalInCallee, {M.Name, Callee.Name}};
    }
    captureParameters(*Callee.Body, Globals);
    // A parameter that is a reference, or a lambda that captures, has another type than before.
    bool Retypes =
        llvm::any_of(Globals, [](const Variable *V) { return V->Ty->Is != Type::Array; });
    forEachExpr(*Callee.Body, [&](const Expr &E) { Retypes |= E.Is == Expr::Closure; });
    if (Retypes && !Globals.empty() &&
        llvm::StringRef(Prog.text(Callee.Body->Where)).contains("decltype"))
      Failure = {Diag::GlobalInCallee, {Globals[0]->Name, Callee.Name}};
    if (Recurs)
      prepend(Callee, "cuport::check_depth(" + Depth + ");");
    for (const Expr *Call : Plan.Code.Calls) {
      if (Call->Callee != &Callee)
        continue;
      std::string Text;
      for (const Variable *V : Globals)
        Text += ", " + V->Name;
      if (Plan.Code.RecursiveCalls.contains(Call))
        Text += ", " + Depth + " + 1";
      if (!Text.empty())
        add({Call->Where.End - 1, Call->Where.End, Call->Defaults + Text.substr(Skip) + ")"});
    }
  }

  /// Whether F needs the array V as an array, and not just its elements.
  bool usesWhole(const Function &F, const Variable &V) const {
    const auto Names = [&](const Expr *E) { return E && E->Is == Expr::Var && E->Named == &V; };
    bool Whole = false;
    forEachStmt(*F.Body,
                [&](const Stmt &S) { Whole |= Names(S.Range) || (S.Declared && Names(S.Value)); });
    forEachExpr(*F.Body, [&](const Expr &E) {
      Whole |= llvm::any_of(E.Bodies, [&](const Function *Body) { return usesWhole(*Body, V); });
      Whole |= E.Is == Expr::Call &&
               (llvm::any_of(E.Operands, Names) ||
                (E.Callee != &F && Plan.Code.Globals.lookup(E.Callee).contains(&V) &&
                 usesWhole(*E.Callee, V)));
    });
    return Whole;
  }

  std::string declareGlobal(const Variable &V, const Function &Callee) const {
    if (V.Ty->Is == Type::Array && usesWhole(Callee, V))
      return declare(*V.Ty, "(&" + V.Name + ")");
    if (V.Ty->Is == Type::Array)
      return declare({.Is = Type::Pointer, .Element = V.Ty->Element}, V.Name);
    return V.Ty->Is == Type::Pointer && !V.Assigned ? declare(*V.Ty, V.Name)
                                                    : declare(*V.Ty, "& " + V.Name);
  }

  const Program &Prog;
  NestPlan &Plan;
  Trace &Nest;
  std::optional<Diagnostic> Failure;
};

} // namespace

std::optional<Diagnostic> planEdits(const Program &Prog, NestPlan &Plan) {
  return EditPlanner(Prog, Plan).plan();
}

} // namespace cuport
