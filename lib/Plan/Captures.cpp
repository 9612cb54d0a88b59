#include "Plan/Captures.h"

#include "Analysis/HostEffects.h"
#include "IR/Walk.h"
#include "Plan/Accessors.h"
#include "Plan/FreshNames.h"

#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

/// The least limit of any supported device on a kernel's parameters.
constexpr uint64_t MaxParameterBytes = 4096;
/// A larger mirror lies in device memory, where the threads share it.
constexpr uint64_t MaxMirrorBytes = 2048;

bool holdsField(const Type &T, const Field &Wanted) {
  return T.isInlineArray()
             ? holdsField(*T.Element, Wanted)
             : llvm::any_of(T.Fields, [&](const Field *Each) {
                 return Each == &Wanted || (!Each->IsReference && holdsField(*Each->Ty, Wanted));
               });
}

Diagnostic notVisible(const std::string &Name, unsigned Offset) {
  return {Diag::NotVisible, {Name}, {{Offset, "it is used here"}}};
}

class CapturePlanner {
public:
  CapturePlanner(const Program &Prog, NestPlan &Plan)
      : Prog(Prog), Plan(Plan), Nest(*Plan.Nest), Top(Plan.In->outermost()),
        Written(Prog.StrictAliasing) {
    for (const ArrayUse &Use : Plan.Deps.Arrays)
      Written.add(Use, Use.needsRange(), /*OnlyWritten=*/true);
    for (const auto &[Target, Unused] : Nest.Reductions)
      if (!Target->Var || Target->Var->IsReference || !Target->Var->Escapes.empty())
        Written.add(*Target->Ty, /*BehindPointer=*/false);
    // In a member function, a parameter would hide the member of its name.
    if (Plan.InClass)
      for (const std::string &Member : llvm::make_first_range(Top.Class->Names))
        Names.insert(Member);
    Texts = Plan.Code.Repeated;
    Texts.push_back(Plan.Source);
    for (const Stmt *S : Texts) {
      noteDeclarations(*S);
      forEachExpr(*S, [&](const Expr &E) { E.Is == Expr::Var &&Named.insert(E.Named); });
      for (const Mention &M : mentionsIn(Prog, S->Where))
        if (M.Var || M.Dependent || (M.DeclaredAt != Nowhere && !M.IsMember))
          Names.insert(M.Name);
    }
  }

  std::optional<Diagnostic> plan() {
    if (Plan.InClass)
      add(Nest.whole(*Top.Parameters[0]), "this", Plan.Source->Where.Begin);
    captureMembers();
    captureAppended();
    openMembers();
    for (const Stmt *S : Texts) {
      captureMentions(S->Where);
      if (S != Plan.Source)
        Plan.Prelude.push_back(S->Where);
    }
    captureGlobals();
    forEachExpr(*Plan.Source, [&](const Expr &E) {
      if (E.Is == Expr::Var && E.Named->Is == Variable::Self && !Plan.InClass &&
          !isRewritten(E.Where.Begin) && !onlyFails(E.Where.Begin))
        fail(notVisible("this", E.Where.Begin));
    });
    llvm::sort(Plan.Prelude, [](const Span &A, const Span &B) { return A.Begin < B.Begin; });
    llvm::stable_sort(Plan.Captures, [](const Capture &A, const Capture &B) {
      const auto Position = [](const Capture &C) {
        return C.Source->Var ? C.Source->Var->DeclaredAt : Nowhere;
      };
      return Position(A) < Position(B);
    });
    uint64_t Bytes = 0;
    for (Capture &C : Plan.Captures) {
      describe(C);
      Bytes += C.Is == Capture::Value || C.Is == Capture::Mirror ? C.Ty->Size : 2 * sizeof(void *);
      if (llvm::any_of(Plan.Captures,
                       [&](const Capture &Other) { return &Other != &C && Other.Name == C.Name; }))
        fail({Diag::Unsupported, {"the use of two variables called '" + C.Name + "'"}});
    }
    if (Bytes > MaxParameterBytes)
      fail({Diag::TooComplex, {"the size of a kernel's parameters"}});
    guardAppended();
    checkPrelude();
    checkSpellings();
    planResults();
    return Failure ? Failure : nameAccessors(Prog, Plan);
  }

private:
  void fail(Diagnostic Why) { Failure = Failure ? Failure : std::move(Why); }

  /// A parameter must not hide what a repeated declaration meant by its name.
  void checkPrelude() {
    for (const Stmt *S : Plan.Code.Repeated)
      for (const Mention &M : mentionsIn(Prog, S->Where))
        for (const Capture &C : Plan.Captures)
          if (C.Name == M.Name && C.Source->Var && C.Source->Var->DeclaredAt > S->Where.End &&
              C.Source->Var->isAutomatic() && !M.IsMember && !S->Where.contains(M.DeclaredAt) &&
              !Prog.text(S->Where.Begin, M.Offset).ends_with("::"))
            fail({Diag::Unsupported, {"the use of two things called '" + C.Name + "'"}});
  }

  void guardAppended() {
    const Object *Grown = Nest.Appends.empty() ? nullptr : Nest.Appends[0].Vector;
    for (const Object &O : Nest.Objects)
      if (Grown && &O != Grown && O.Is != Object::Elements && O.Ty->Bare == Grown->Ty->Bare &&
          O.mayHaveOtherNames() && Grown->mayHaveOtherNames() &&
          (O.Used.Measured || llvm::none_of(Plan.Deps.Arrays, [&](const ArrayUse &Use) {
             return Use.Array->Parent == &O;
           })))
        Plan.NotAppended.push_back(&O);
  }

  void checkSpellings() {
    std::vector<std::string> Spellings = {
        llvm::StringRef(Top.QualifiedName).drop_back(Top.Name.size()).rtrim(':').str()};
    for (const Function *Callee : Plan.Code.Callees)
      Spellings.push_back(Callee->IsLambda ? "" : Callee->Name);
    for (const Capture &C : Plan.Captures)
      Spellings.push_back(declare(*C.Ty->Bare, ""));
    for (const std::string &Each : Spellings)
      if (!llvm::isASCII(Each))
        fail({Diag::NotASCII, {Each}});
  }

  /// Notes the names that Text and its lambdas declare, even those that nothing uses.
  void noteDeclarations(const Stmt &Text) {
    const auto Note = [&](const Variable *V) {
      if (V && isOwn(V->DeclaredAt))
        Names.insert(V->Name);
    };
    forEachStmt(Text, [&](const Stmt &S) { Note(S.Declared); });
    forEachExpr(Text, [&](const Expr &E) {
      llvm::for_each(E.Captures, Note);
      for (const Function *Lambda : E.Bodies) {
        llvm::for_each(Lambda->Parameters, Note);
        noteDeclarations(*Lambda->Body);
      }
    });
  }

  /// A name that neither the program nor the kernel has.
  std::string newName(const std::string &Base) {
    for (FreshNames Fresh(Prog);;)
      if (std::string Name = Fresh.take(Base); Names.insert(Name).second)
        return Name;
  }

  /// Whether Offset is in the text that moves to the kernel.
  bool isOwn(unsigned Offset) const {
    return llvm::any_of(Texts, [&](const Stmt *S) { return S->Where.contains(Offset); });
  }

  bool isRewritten(unsigned Offset) const {
    return llvm::any_of(Paths, [&](const Span &S) { return S.contains(Offset); });
  }

  /// Whether Offset is in a branch that the kernel leaves out.
  bool onlyFails(unsigned Offset) const {
    return llvm::any_of(
               Nest.Checks,
               [&](const Check &C) { return C.Branch && C.Branch->Where.contains(Offset); }) ||
           llvm::any_of(Plan.Code.Exits,
                        [&](const Stmt *Exit) { return Exit->Where.contains(Offset); });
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

  /// Whether O goes to the kernel a member at a time.
  bool isTakenApart(const Object &O) const {
    return O.isSplit() && !O.Used.Mirrored &&
           llvm::none_of(Plan.Deps.Arrays,
                         [&](const ArrayUse &Use) { return Use.Array->Parent == &O; });
  }

  /// `this->cells` and `model->net->count` become the parameters `cells` and `count`.
  void captureMembers() {
    for (const auto &[Use, Member] : Nest.MemberUses) {
      if (&Member->carrier() != Member || isTakenApart(*Member))
        continue;
      const Capture *Known = Plan.capture(*Member);
      const std::string Name = Known ? Known->Name : nameFor(*Member);
      add(*Member, Name, Use->Where.Begin);
      const Edit Rewrite{Use->Where.Begin, Use->Where.End, Name};
      const bool Implicit = (*Use)[0].Is == Expr::Var &&
                            (*Use)[0].Where.Begin == Use->Where.Begin &&
                            Prog.text(Use->Where) == Name;
      if (!Use->Where.Exact || !isOwn(Use->Where.Begin))
        fail({Diag::Preprocessor, {"a macro hides '" + Member->spelling() + "'"}});
      else if (!Implicit && !llvm::is_contained(Plan.KernelEdits, Rewrite))
        Plan.KernelEdits.push_back(Rewrite);
      Paths.push_back(Use->Where);
    }
  }

  /// The number that a pointer leads to takes the pointer's name, which the kernel does not need.
  std::string nameFor(const Object &Part) {
    if (Part.Is == Object::Pointee)
      return Part.Parent->Var->Name;
    const std::string &Name = Part.Selected->Name;
    if (Names.insert(Name).second)
      return Name;
    const Object *Owner = Part.Parent->Is == Object::Pointee ? Part.Parent->Parent : Part.Parent;
    return newName((Owner->Var ? Owner->Var->Name : Owner->Selected->Name) + "_" + Name);
  }

  /// The kernel of a friend or a static member is outside the class, and reaches private members by
  /// accessors.
  void openMembers() {
    llvm::DenseSet<const Field *> Opened;
    for (const Object &O : Nest.Objects) {
      if (!Top.Home || !O.Selected || O.Selected->IsPublic || &O.carrier() == &O ||
          O.Selected->Parent->Bare != Top.Home)
        continue;
      O.Used.Accessor = accessorName(*O.Selected);
      if (!O.Selected->hasAddress() || !canGainAccessor(Prog, *O.Selected))
        fail(notVisible(O.Selected->Name, Plan.Source->Where.Begin));
      Plan.Accessors.push_back({&O, true});
      Opened.insert(O.Selected);
    }
    forEachExpr(*Plan.Source, [&](const Expr &E) {
      if (!Opened.contains(E.Selected) || !E.Where.editable() ||
          !Prog.text(E.Where).ends_with(E.Selected->Name))
        return;
      const Span Name{unsigned(E.Where.End - E.Selected->Name.size()), E.Where.End};
      if (isRewritten(Name.Begin))
        return;
      Plan.KernelEdits.push_back({Name.Begin, Name.End, accessorName(*E.Selected) + "()"});
      Paths.push_back(Name);
    });
  }

  /// A vector that the nest appends to is a parameter of its own, even inside a mirror.
  void captureAppended() {
    if (Nest.Appends.empty())
      return;
    const Object &Vector = *Nest.Appends[0].Vector;
    if (&Vector.carrier() == &Vector)
      return;
    if (Vector.Is != Object::Member)
      return fail({Diag::Append, {Vector.spelling()}});
    const std::string Name = Names.insert(Vector.Selected->Name).second
                                 ? Vector.Selected->Name
                                 : newName(Vector.Selected->Name);
    for (const Append &Each : Nest.Appends) {
      const Expr &Target = (*Each.Source->Value)[0];
      const Span &Where = Target.Where;
      if (!Where.Exact || Target.Is != Expr::Member)
        return fail({Diag::Append, {Vector.spelling()}});
      add(Vector, Name, Where.Begin);
      Plan.KernelEdits.push_back({Where.Begin, Where.End, Name});
      Paths.push_back(Where);
    }
  }

  void captureMentions(const Span &Where) {
    const llvm::ArrayRef<Mention> All = mentionsIn(Prog, Where);
    for (Mention M : All) {
      if ((M.In && M.In != &Top) || isRewritten(M.Offset) || isOwn(M.DeclaredAt) ||
          onlyFails(M.Offset))
        continue;
      // A template's own text counts only where this instantiation has discarded it.
      if (!M.In && M.DeclaredAt != Nowhere && llvm::any_of(All, [&](const Mention &Other) {
            return Other.In == &Top && Other.Offset == M.Offset;
          }))
        continue;
      if (M.Dependent)
        for (const Variable &V : Prog.Variables)
          if (V.DeclaredAt == M.DeclaredAt && (!V.Owner || &V.Owner->outermost() == &Top))
            M.Var = &V;
      captureMention(M);
    }
  }

  void captureMention(const Mention &M) {
    const bool Visible = M.VisibleFrom <= Plan.In->TopLevelBegin || (Plan.InClass && M.IsMember);
    // In the kernel an array is a pointer, and other variables may be missing.
    if (const std::optional<Edit> Size = M.Var || !Visible ? sizeOfType(M, Top) : std::nullopt) {
      Plan.KernelEdits.push_back(*Size);
      Paths.push_back(M.SizeOf);
      return;
    }
    if (!M.Var && !Visible && M.Alias.inFile()) {
      if (llvm::none_of(Plan.Prelude, [&](const Span &S) { return S.Begin == M.Alias.Begin; })) {
        Plan.Prelude.push_back({M.Alias.Begin, M.Alias.End + 1});
        captureMentions(M.Alias);
      }
      return;
    }
    if (!M.Var) {
      // A tree's calls become launches.
      if (!Visible && !(Plan.isTree() && M.Name == Top.Name))
        fail(notVisible(M.Name, M.Offset));
      return;
    }
    const Variable &V = *M.Var;
    const bool NeedsAddress =
        Named.contains(&V) ||
        llvm::any_of(Nest.Objects, [&](const Object &O) { return O.Var == &V && O.Used.Loaded; });
    if (M.CompileTime && NeedsAddress && V.Ty->Is == Type::Array)
      return fail(notVisible(M.Name, M.Offset));
    if (Visible && (M.CompileTime || (!V.ConstantValue.empty() && !NeedsAddress)))
      return;
    const Object &Source = Nest.whole(V);
    const bool Qualified = M.Name.find("::") != std::string::npos;
    if (Qualified && llvm::any_of(Prog.Variables, [&](const Variable &Other) {
          return isOwn(Other.DeclaredAt) && Other.Name == V.Name;
        }))
      return fail({Diag::Unsupported, {"the use of two variables called '" + V.Name + "'"}});
    if ((Qualified && (M.CompileTime || !NeedsAddress)) ||
        (M.CompileTime && V.ConstantValue.empty()))
      return fail(notVisible(M.Name, M.Offset));
    if (isTakenApart(Source))
      return fail({Diag::UnsupportedType,
                   {V.Name, whyNotPlain(V.Ty->Is == Type::Pointer ? *V.Ty->Element : *V.Ty)}});
    // An axis declares its own counter, which a lambda made before it would not see.
    if (Nest.Assigned.contains(&V) && !Plan.Source->Where.contains(M.Offset))
      fail({Diag::SharedScalar, {V.Name}});
    Capture &C = add(Source, V.Name, M.Offset);
    // A lambda need not capture a constant, but would have to capture a parameter.
    if (M.CompileTime ||
        (!V.ConstantValue.empty() && V.isAutomatic() &&
         llvm::any_of(Plan.Code.Callees, [](const Function *F) { return F->IsLambda; })))
      C.Is = Capture::Constant;
  }

  /// Whether the scope of a local may overlap the nest, or a lambda that the nest uses.
  bool mayReachNest(const Variable &Local) const {
    const Span &Where = Plan.Source->Where;
    if (Local.DeclaredAt >= Where.End)
      return false;
    if (Local.Owner != &Top || Plan.In != &Top)
      return true;
    bool Reaches = true;
    forEachStmt(*Top.Body, [&](const Stmt &S) {
      if ((S.Is == Stmt::Block || S.IsLoop) && S.Where.contains(Local.DeclaredAt) &&
          S.Where.End <= Where.Begin)
        Reaches = false;
    });
    return Reaches;
  }

  /// The nest hands its callees the globals that they use.
  void captureGlobals() {
    for (const Expr *Call : Plan.Code.Calls) {
      for (const Variable *V :
           isOwn(Call->Where.Begin) ? Plan.Code.Globals.lookup(Call->Callee) : VariableSet()) {
        if (llvm::any_of(Prog.Variables,
                         [&](const Variable &Other) {
                           return Other.Name == V->Name && Other.Owner &&
                                  &Other.Owner->outermost() == &Top && mayReachNest(Other);
                         }) ||
            !Prog.canName(*V, Top, Plan.In->TopLevelBegin))
          fail({Diag::GlobalInCallee, {V->Name, Call->Callee->Name}});
        add(Nest.whole(*V), V->Name, Call->Where.Begin).Mutable = true;
      }
    }
  }

  const Type *nameable(const Type &T, const Capture &C) {
    // A class's own function can name what the class holds, and its kernel is a template.
    const unsigned Limit = Plan.InClass ? std::max(Top.Class->BodyEnd, Plan.In->TopLevelBegin)
                                        : Plan.In->TopLevelBegin;
    const bool Generic = llvm::any_of(Top.TemplateParameters, [&](const TemplateParameter &P) {
      return P.Template == T.Generic;
    });
    if (T.VisibleFrom <= Limit || Generic ||
        (C.Source->Var && C.Source->Var->Is == Variable::Self && T.VisibleFrom != Nowhere))
      return &T;
    if (T.Bare->VisibleFrom > Limit && T.Bare != Top.Home)
      fail(notVisible(declare(*T.Bare, ""), C.Offsets.front()));
    Type &Same = Plan.Types.emplace_back(*T.Bare);
    Same.Name = T.Bare == Top.Home ? Top.TemplateParameters[0].Name : Same.Name;
    Same.Const = T.Const;
    return &Same;
  }

  /// Whether the text asks for more than the values of the array's elements.
  bool needsOwnConstness(const Object &Holder) const {
    const auto Names = [&](const Expr &E) {
      return Holder.Var ? E.Named == Holder.Var : E.Selected == Holder.Selected;
    };
    unsigned Uses = 0, Reads = 0;
    const auto Count = [&](const Expr &E) {
      Uses += Names(E);
      const Expr *Base = E.Is == Expr::Size ? &E[0] : nullptr;
      if (E.Is == Expr::Load && E[0].Ty->Is != Type::Pointer)
        for (Base = &E[0];
             !Names(*Base) &&
             llvm::is_contained({Expr::Index, Expr::Member, Expr::Data, Expr::Load, Expr::Deref},
                                Base->Is);)
          Base = &(*Base)[0];
      Reads += Base && Names(*Base);
    };
    forEachExpr(*Plan.Source, Count);
    for (const Function *Callee : Plan.Code.Callees)
      if (Callee->IsLambda)
        forEachExpr(*Callee->Body, Count);
    return Uses != Reads;
  }

  /// Whether O is, or holds, a member that the nest accumulates into under another name.
  bool mayBeReduced(const Object &O) const {
    return O.mayHaveOtherNames() &&
           llvm::any_of(llvm::make_first_range(Nest.Reductions), [&](const Object *Target) {
             return Target->Selected && Target->mayHaveOtherNames() && !Target->isWithin(O) &&
                    (O.Selected == Target->Selected || holdsField(*O.Ty, *Target->Selected));
           });
  }

  Capture::Kind kindOf(const Capture &C) const {
    const Object &Source = *C.Source;
    const std::optional<Scan> &Scans = Plan.main().Scans;
    if (Scans && (Scans->Appended == &Source || (Source.Var && Scans->Running == Source.Var)))
      return Capture::Scanned;
    if (Nest.Reductions.contains(&Source))
      return Capture::Reduced;
    if (Source.Var && Nest.Assigned.contains(Source.Var))
      return Capture::Private;
    if (Source.Used.Mirrored && llvm::any_of(Plan.Shared, [&](const auto &Each) {
          return Each.first->Parent == &Source && Each.second.Is == Sharing::Scratch;
        }))
      return Capture::View;
    if (Source.InPlace || Source.Used.Mirrored)
      return Source.InPlace ? Capture::InPlace : Capture::Mirror;
    if (Source.Ty->Is == Type::Pointer || Source.Ty->Is == Type::Array ||
        Source.Ty->Is == Type::Container)
      return Nest.Viewed.contains(&Source) ? Capture::View : Capture::Array;
    return C.Is;
  }

  void describe(Capture &C) {
    const Object &Source = *C.Source;
    const Type &T = *Source.Ty;
    C.Is = kindOf(C);
    for (const ArrayUse &Use : Plan.Deps.Arrays)
      if (Use.Array->Parent == &Source)
        C.Use = &Use;
    const bool IsArray =
        C.Is == Capture::Array || C.Is == Capture::View || (C.Is == Capture::Scanned && T.isRow());
    C.Ty = nameable(IsArray ? *T.Element : T, C);
    if (C.Is != Capture::Mirror &&
        !(IsArray || C.Is == Capture::Private ? C.Ty->leaf().canTravel() : T.Plain))
      fail({Diag::UnsupportedType, {Source.spelling(), whyNotPlain(*C.Ty)}});
    if (IsArray)
      C.Mutable =
          !T.Element->Const && (C.Mutable || (C.Use && C.Use->Writes) || needsOwnConstness(Source));
    else
      C.Mutable = llvm::any_of(Nest.Reductions,
                               [&](const auto &Each) { return Each.first->isWithin(Source); }) ||
                  llvm::any_of(Plan.Shared, [&](const auto &Each) {
                    return Each.first->isWithin(Source) &&
                           (Each.second.Is == Sharing::Own ||
                            (Each.second.Is == Sharing::Scratch && C.Is == Capture::Mirror));
                  });
    if (C.Is == Capture::Mirror && C.Mutable && T.Size > MaxMirrorBytes)
      fail({Diag::UnsupportedType,
            {Source.spelling(), "each thread would need a copy of it, and it is over 2 KiB"}});

    for (const Object &O : Nest.Objects) {
      if (&O.carrier() != &Source || O.Is == Object::Elements)
        continue;
      if (O.Used.Loaded && O.Ty->Plain && !O.Ty->isRow() && C.Is != Capture::Private &&
          C.Is != Capture::Scanned) {
        Plan.Copied.push_back(&O);
        if (mayLieIn(Written, O) || mayBeReduced(O))
          Plan.Overlapping.push_back(&O);
      }
      const bool Leads = O.Is == Object::Pointee || (O.Selected && O.Selected->IsReference) ||
                         O.InPlace || llvm::any_of(Plan.Deps.Arrays, [&](const ArrayUse &Use) {
                           return Use.Array->Parent == &O;
                         });
      if (C.Is == Capture::Mirror && &O != &Source && Leads)
        C.Parts.push_back(&O);
      // The mirror holds such an array by value.
      const auto Changes = [&](const ArrayUse &Use) {
        return Use.Array->Parent == &O && Plan.Shared.lookup(Use.Array).Is != Sharing::Own &&
               (Use.Writes || Use.Array->Ty->isRow() || Use.Linked);
      };
      if (C.Is == Capture::Mirror && (O.InPlace || O.Ty->isInlineArray()) &&
          llvm::any_of(Plan.Deps.Arrays, Changes))
        fail({Diag::Unsupported,
              {"the array '" + O.spelling() +
               "', which changes or holds rows, inside an object that the loop uses as a whole,"}});
    }
    Plan.KeepsOriginal |=
        !Plan.Overlapping.empty() ||
        (C.Use && Written.mayHold(*C.Ty) &&
         llvm::any_of(Nest.Consulted, [&](const Symbol *S) { return S->Source == &Source; }));
  }

  void planResults() {
    Plan.KeepsOriginal |= Plan.InClass && !Plan.Shared.empty();
    for (const auto &[Target, Updates] : Nest.Reductions) {
      const Capture *C = Plan.capture(Target->carrier());
      if (!C)
        return fail(notVisible(Target->spelling(), Plan.Source->Where.Begin));
      Plan.Results.push_back(
          {Target, C, Updates,
           newName((C->Source == Target ? C->Name : Target->Selected->Name) + "_result")});
      Plan.KeepsOriginal |= Updates[0]->isChoice() || (Plan.InClass && C->Source != Target);
      for (const Object *O = Target; O != C->Source; O = O->Parent) {
        // A thread has its own copy only of the object itself, not of what that points at.
        if (O->Is != Object::Member || O->Selected->IsReference)
          fail({Diag::SharedScalar, {Target->spelling()}});
        O->Used.Accessible &= Plan.InClass;
      }
    }
  }

  const Program &Prog;
  NestPlan &Plan;
  Trace &Nest;
  /// The function that holds the nest, or the lambda that does.
  const Function &Top;
  /// The lambdas that the nest uses, and the nest.
  std::vector<const Stmt *> Texts;
  ElementTypes Written;
  /// The names that a kernel's parameter must not take.
  std::set<std::string, std::less<>> Names;
  /// The variables that the expressions of Texts name.
  VariableSet Named;
  /// The text of the members that became parameters.
  std::vector<Span> Paths;
  std::optional<Diagnostic> Failure;
};

/// Whether the kernel's loops can be a new member function of the nest's class.
bool canJoinClass(const Function &F) {
  return F.Class && F.Class->BodyEnd != Nowhere && F.Class->VisibleFrom != Nowhere &&
         !F.Parameters.empty() && F.Parameters[0]->Is == Variable::Self &&
         (F.TemplateParameters.empty() ||
          (F.Qualifier.empty() &&
           F.TemplateParameters.front().Template == F.TemplateParameters.back().Template &&
           F.Class->Name.ends_with(">")));
}

} // namespace

llvm::ArrayRef<Mention> mentionsIn(const Program &Prog, const Span &Where) {
  const auto From = [&](unsigned Offset) {
    return std::to_address(llvm::partition_point(
        Prog.Facts.Mentions, [&](const Mention &M) { return M.Offset < Offset; }));
  };
  return {From(Where.Begin), From(Where.End)};
}

std::optional<Edit> sizeOfType(const Mention &M, const Function &F) {
  if (!M.SizeOf.editable() || (M.Measured->VisibleFrom > F.TopLevelBegin && !M.Measured->Generic))
    return std::nullopt;
  return Edit{M.SizeOf.Begin, M.SizeOf.End, "sizeof(" + declare(*M.Measured, "", &F) + ")"};
}

std::optional<Diagnostic> planCaptures(const Program &Prog, NestPlan &Plan) {
  const Function &Top = Plan.In->outermost();
  const Object *Self = !Top.Parameters.empty() && Top.Parameters[0]->Is == Variable::Self
                           ? &Plan.Nest->whole(*Top.Parameters[0])
                           : nullptr;
  const bool KeptOriginal = Plan.KeepsOriginal;
  std::optional<Diagnostic> Failure = notVisible("this", Plan.Source->Where.Begin);
  if (!Self || !(Self->Used.Mirrored || Self->InPlace || Plan.Code.CapturesThis))
    Failure = CapturePlanner(Prog, Plan).plan();
  if (!Failure || !Self || !canJoinClass(Top) ||
      (Failure->Kind != Diag::NotVisible && Failure->Kind != Diag::Preprocessor))
    return Failure;

  static_cast<Interface &>(Plan) = {.InClass = true};
  Plan.KeepsOriginal = KeptOriginal;
  for (const Object &O : Plan.Nest->Objects)
    O.Used.Accessor.clear();
  Self->Used.Mirrored = !Self->InPlace;
  if (llvm::any_of(Plan.Shared, [&](const auto &Each) {
        return Each.first->isWithin(*Self) && Each.second.replacesArray() &&
               !(Each.second.Is == Sharing::Scratch && Each.first->Parent->Parent == Self &&
                 Each.first->Parent->Ty->isFlatVector());
      }))
    return Failure;
  return CapturePlanner(Prog, Plan).plan();
}

} // namespace cuport
