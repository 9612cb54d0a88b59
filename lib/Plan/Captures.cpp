#include "Plan/Captures.h"

#include "Analysis/HostEffects.h"
#include "IR/Walk.h"

namespace cuport {
namespace {

/// The least limit of any supported device on a kernel's parameters.
constexpr uint64_t MaxParameterBytes = 4096;

Diagnostic notVisible(const std::string &Name, unsigned Offset) {
  return {Diag::NotVisible, {Name}, {{Offset, "it is used here"}}};
}

class CapturePlanner {
public:
  CapturePlanner(const Program &Prog, NestPlan &Plan)
      : Prog(Prog), Plan(Plan), Nest(*Plan.Nest), Where(Plan.Source->Where),
        Written(Prog.StrictAliasing) {
    for (const ArrayUse &Use : Plan.Deps.Arrays)
      if (Use.Writes)
        Written.add(*Use.Array->Ty, Use.Array->Parent->Ty->Is == Type::Pointer);
    for (const auto &[V, Unused] : Nest.Reductions)
      if (V->IsReference || !V->Escapes.empty())
        Written.add(*V->Ty, /*BehindPointer=*/false);
    forEachStmt(*Plan.Source, [&](const Stmt &S) {
      if (S.Declared)
        Names.insert(S.Declared->Name);
    });
    for (const Mention &M : mentionsIn(Prog, Where))
      if (M.Var || M.DeclaredAt != Nowhere)
        Names.insert(M.Name);
  }

  std::optional<Diagnostic> plan() {
    captureMembers();
    for (const Mention &M : mentionsIn(Prog, Where))
      if (!isRewritten(M.Offset) && !Where.contains(M.DeclaredAt))
        captureMention(M);
    forEachExpr(*Plan.Source, [&](const Expr &E) {
      if (E.Is == Expr::Var && E.Named->Is == Variable::Self && !isRewritten(E.Where.Begin))
        fail({Diag::Unsupported, {"this use of 'this'"}, {{E.Where.Begin, "it is here"}}});
    });
    llvm::stable_sort(Plan.Captures, [](const Capture &A, const Capture &B) {
      const auto Position = [](const Capture &C) {
        return C.Source->Var ? C.Source->Var->DeclaredAt : Nowhere;
      };
      return Position(A) < Position(B);
    });
    uint64_t Bytes = 0;
    for (Capture &C : Plan.Captures) {
      describe(C);
      Bytes += C.Is == Capture::Value ? C.Ty->Size : 2 * sizeof(void *);
    }
    if (Bytes > MaxParameterBytes)
      fail({Diag::TooComplex, {"the size of a kernel's parameters"}});
    for (const auto &[Parameter, Callee] : Nest.ViewParameters)
      retype(*Parameter, *Callee);
    return Failure;
  }

private:
  void fail(Diagnostic Why) { Failure = Failure ? Failure : std::move(Why); }

  bool isRewritten(unsigned Offset) const {
    return llvm::any_of(Paths, [&](const Span &S) { return S.contains(Offset); });
  }

  Capture &add(const Object &Source, const std::string &Name, unsigned Offset) {
    auto Found =
        llvm::find_if(Plan.Captures, [&](const Capture &C) { return C.Source == &Source; });
    Capture &C = Found != Plan.Captures.end()
                     ? *Found
                     : Plan.Captures.emplace_back(Capture{.Source = &Source, .Name = Name});
    C.Offsets.push_back(Offset);
    return C;
  }

  /// `this->cells` and `model->net->count` become the parameters `cells` and `count`.
  void captureMembers() {
    for (const auto &[Use, Member] : Nest.MemberUses) {
      if (Member->isSplit() && !isIndexed(*Member))
        continue;
      const Capture *Known = Plan.capture(*Member);
      std::string Name = Known ? Known->Name : Member->Selected->Name;
      if (!Known && !Names.insert(Name).second) {
        const Object *Owner =
            Member->Parent->Is == Object::Pointee ? Member->Parent->Parent : Member->Parent;
        Names.insert(Prog.Facts.Identifiers.begin(), Prog.Facts.Identifiers.end());
        Name =
            freshName((Owner->Var ? Owner->Var->Name : Owner->Selected->Name) + "_" + Name, Names);
      }
      add(*Member, Name, Use->Where.Begin);
      const Edit Rewrite{Use->Where.Begin, Use->Where.End, Name};
      const bool Implicit = (*Use)[0].Is == Expr::Var &&
                            (*Use)[0].Where.Begin == Use->Where.Begin &&
                            Prog.text(Use->Where) == Name;
      if (!Use->Where.Exact || !Where.contains(Use->Where.Begin))
        fail({Diag::Preprocessor, {"a macro hides '" + Member->spelling() + "'"}});
      else if (!Implicit && !llvm::is_contained(Plan.MemberEdits, Rewrite))
        Plan.MemberEdits.push_back(Rewrite);
      Paths.push_back(Use->Where);
    }
  }

  bool isIndexed(const Object &Holder) const {
    return llvm::any_of(Nest.Objects, [&](const Object &O) {
      return O.Is == Object::Elements && O.Parent == &Holder;
    });
  }

  void captureMention(const Mention &M) {
    const bool Visible = M.VisibleFrom <= Plan.In->TopLevelBegin;
    if (!M.Var) {
      if (!Visible)
        fail(notVisible(M.Name, M.Offset));
      return;
    }
    const Variable &V = *M.Var;
    bool NeedsAddress = false;
    forEachExpr(*Plan.Source,
                [&](const Expr &E) { NeedsAddress |= E.Is == Expr::Var && E.Named == &V; });
    if (Visible && (M.CompileTime || (!V.ConstantValue.empty() && !NeedsAddress)))
      return;
    const Object &Source = Nest.whole(V);
    if (M.Name.find("::") != std::string::npos || (M.CompileTime && V.ConstantValue.empty()))
      return fail(notVisible(M.Name, M.Offset));
    if (Source.isSplit() && !isIndexed(Source))
      return fail({Diag::UnsupportedType,
                   {V.Name, whyNotPlain(V.Ty->Is == Type::Pointer ? *V.Ty->Element : *V.Ty)}});
    Capture &C = add(Source, V.Name, M.Offset);
    if (M.CompileTime)
      C.Is = Capture::Constant;
  }

  const Type *nameable(const Type &T, const Capture &C) {
    if (T.VisibleFrom <= Plan.In->TopLevelBegin)
      return &T;
    if (T.Bare->VisibleFrom > Plan.In->TopLevelBegin)
      fail(notVisible(declare(*T.Bare, ""), C.Offsets.front()));
    return T.Bare;
  }

  /// Whether the text asks for more than the values of the array's elements.
  bool needsOwnConstness(const Object &Holder) const {
    const auto Names = [&](const Expr &E) {
      return Holder.Var ? E.Named == Holder.Var : E.Selected == Holder.Selected;
    };
    unsigned Uses = 0, Reads = 0;
    forEachExpr(*Plan.Source, [&](const Expr &E) {
      Uses += Names(E);
      const Expr *Base = E.Is == Expr::Size ? &E[0] : nullptr;
      if (E.Is == Expr::Load && E[0].Ty->Is != Type::Pointer)
        for (Base = &E[0];
             !Names(*Base) &&
             llvm::is_contained({Expr::Index, Expr::Member, Expr::Data, Expr::Load, Expr::Deref},
                                Base->Is);)
          Base = &(*Base)[0];
      Reads += Base && Names(*Base);
    });
    return Uses != Reads;
  }

  void describe(Capture &C) {
    const Object &Source = *C.Source;
    const Type &T = *Source.Ty;
    if (Source.Var && Nest.Reductions.contains(Source.Var))
      C.Is = Capture::Reduced;
    else if (Source.Var && Nest.Assigned.contains(Source.Var))
      C.Is = Capture::Private;
    else if (T.Is == Type::Pointer || T.Is == Type::Array || T.Is == Type::Container)
      C.Is = Nest.Viewed.contains(&Source) ? Capture::View : Capture::Array;

    if (C.Is != Capture::Array && C.Is != Capture::View) {
      C.Ty = nameable(T, C);
      if (!T.Plain && !(C.Is == Capture::Private && T.Is == Type::Pointer))
        fail({Diag::UnsupportedType, {Source.spelling(), whyNotPlain(T)}});
      C.MayOverlap = C.Is == Capture::Value && mayLieIn(Written, Source);
      Plan.KeepsOriginal |= C.MayOverlap;
      return;
    }
    C.Ty = nameable(*T.Element, C);
    if (!C.Ty->Plain)
      fail({Diag::UnsupportedType, {Source.spelling(), whyNotPlain(*C.Ty)}});
    for (const ArrayUse &Use : Plan.Deps.Arrays)
      if (Use.Array->Parent == &Source)
        C.Use = &Use;
    C.Mutable = !T.Element->Const && ((C.Use && C.Use->Writes) || needsOwnConstness(Source));
    Plan.KeepsOriginal |= Nest.Consulted.contains(&Nest.elements(Source)) && Written.mayHold(*C.Ty);
  }

  /// A helper that takes a container takes a span instead, which host callers convert to.
  void retype(const Variable &Parameter, const Function &Callee) {
    const Type &Element = *Parameter.Ty->Element;
    bool Fixed = Callee.FixedSignature || (Callee.IsExternal && !Prog.Closed) ||
                 Callee.IsConstructor || llvm::any_of(Parameter.TypeSpans, [&](const Span &S) {
                   return !S.editable() || Element.VisibleFrom > S.Begin;
                 });
    const size_t Position = llvm::find(Callee.Parameters, &Parameter) - Callee.Parameters.begin();
    for (const Expr &E : Prog.Exprs)
      Fixed |= E.Callee == &Callee && E[Position].Is == Expr::Temporary;
    if (Fixed)
      return fail({Diag::Unsupported,
                   {"'" + Callee.Name + "', which takes the container '" + Parameter.Name + "',"}});
    for (const Span &S : Parameter.TypeSpans) {
      const bool Tight =
          S.End < Prog.Text.size() &&
          (std::isalpha(static_cast<unsigned char>(Prog.Text[S.End])) || Prog.Text[S.End] == '_');
      Plan.CalleeEdits.push_back(
          {S.Begin, S.End, "cuport::span<" + declare(Element, "") + (Tight ? "> " : ">")});
    }
  }

  const Program &Prog;
  NestPlan &Plan;
  Trace &Nest;
  const Span &Where;
  ElementTypes Written;
  /// The names that a kernel's parameter must not take.
  std::set<std::string, std::less<>> Names;
  /// The text of the members that became parameters.
  std::vector<Span> Paths;
  std::optional<Diagnostic> Failure;
};

} // namespace

llvm::ArrayRef<Mention> mentionsIn(const Program &Prog, const Span &Where) {
  const auto From = [&](unsigned Offset) {
    return std::to_address(llvm::partition_point(
        Prog.Facts.Mentions, [&](const Mention &M) { return M.Offset < Offset; }));
  };
  return {From(Where.Begin), From(Where.End)};
}

std::optional<Diagnostic> checkMovable(const Program &Prog, const Function &F, const Stmt &Nest) {
  if (!Nest.Where.editable() || F.TopLevelBegin == Nowhere ||
      (Nest.Is == Stmt::For && !Nest.Header.editable()))
    return Diagnostic{Diag::Preprocessor, {"it is part of a macro"}};
  for (const Directive &D : Prog.Facts.Directives)
    if (Nest.Where.contains(D.Offset)
            ? D.Name != "pragma"
            : D.Name == "include" && F.TopLevelBegin < D.Offset && D.Offset < Nest.Where.Begin)
      return Diagnostic{Diag::Preprocessor,
                        {"it depends on an #" + D.Name},
                        {{D.Offset, "the directive is here"}}};
  return std::nullopt;
}

std::optional<Diagnostic> planCaptures(const Program &Prog, NestPlan &Plan) {
  return CapturePlanner(Prog, Plan).plan();
}

} // namespace cuport
