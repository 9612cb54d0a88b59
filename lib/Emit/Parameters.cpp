// Writes what a kernel takes, how it makes the user's names from that, and how it hands in results.

#include "Emit/Writer.h"

#include "Plan/Captures.h"
#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

class FrameWriter {
public:
  FrameWriter(const NestWriter &W, const Kernel &K, const KernelLoops &Loops, KernelNames &Names)
      : W(W), Plan(W.Plan), K(K), Loops(Loops), Names(Names), D(W.launch()) {}

  KernelFrame write() {
    if (K.Wave && K.Wave->InStages)
      takeOwn("cuport::stage ", W.fresh("stage"), W.fresh("stage"));
    else if (K.inWaves())
      takeOwn("long ", W.fresh("wave"), W.fresh("wave"));
    for (const Capture &C : Plan.Captures)
      if (const Sharing *How = Plan.sharing(C); How && How->Is == Sharing::Own)
        Names.Formula(How->First);
    for (const Capture &C : Plan.Captures)
      if (C.Is == Capture::Constant || C.Name == "this" || Names.Used.contains(&C) ||
          llvm::any_of(C.Offsets, [&](unsigned Offset) { return K.runs(Offset); }))
        add(C);
    for (const Symbol *S : Names.Aliased) {
      const std::string Own = "long " + S->Alias, Host = FormulaWriter()(*S);
      Frame.Parameters.push_back({S->Alias, Own, Own, Host, Own, S->Alias, Host});
    }
    for (const Result &R : Plan.Results)
      addResult(R);
    for (const auto &[Array, How] : Plan.Shared)
      if (How.Is == Sharing::Own && &Array->Parent->carrier() != Array->Parent)
        addOwnMember(*Array->Parent, How);
    for (const Object *Member : scratchMembers(Plan))
      addScratchMember(*Member);
    if (!Plan.Nest->LocalBlocks.empty()) {
      takeOwn("cuport::local_space ", W.fresh("locals"), "cuport::locals_of(" + D + ")");
      Frame.Before.push_back(W.fresh("locals") + ".open();");
    }
    if (K.Scans && K.Scans->Previous)
      takeOwn("cuport::scan<", *K.Scans->Ty, "> ", scanName(W, *K.Scans),
              "cuport::scan_of<" + W.typeName(*K.Scans->Ty) + ">(" + D + ")");
    if (Plan.searches())
      takeOwn("cuport::search ", W.fresh("search"),
              "cuport::search_of(" + D + ", " + W.fresh("skipped") + ")");
    // A tree brings its own alarm and team.
    if (Plan.MayFail && !Plan.isTree()) {
      takeOwn("cuport::alarm ", W.fresh("alarm"), D + ".alarm()");
      Frame.Before.insert(Frame.Before.begin(),
                          W.fresh("alarm") + (K.Scans ? ".attach();" : ".arm();"));
    }
    if (K.Teams && !Plan.isTree())
      addTeam();
    if (K.Tiles && K.Tiles->InSlices)
      takeOwn("cuport::slices ", W.fresh("slices"), "cuport::slices_of(" + D + ")");
    for (const auto &[V, Values] : K.Specialised)
      Frame.Around.push_back("cuport::specialise<" +
                             llvm::join(llvm::map_range(Values, llvm::itostr), ", ") + ">(" +
                             V->Name + ", [&](" + W.typeName(*V->Ty->Bare, V->Name) + ")");
    addPrelude();
    return std::move(Frame);
  }

private:
  /// T, or a stand-in for it where it cannot be named before its class.
  const Type &outsideClass(const Type &T) {
    if (T.Is == Type::Pointer || T.Is == Type::Array) {
      Type &Same = Types.emplace_back(T);
      Same.Element = &outsideClass(*T.Element);
      Same.Generic = nullptr;
      return Same;
    }
    Type Plain = T;
    Plain.Const = false;
    const std::string Name = W.typeName(Plain);
    if (!Plan.InClass ||
        (T.VisibleFrom <= Plan.In->TopLevelBegin && Name == T.Name &&
         (Plan.In->TemplateParameters.empty() || (T.isNumber() && !Plan.NamesArguments))))
      return T;
    // Two types may be the same in only some instantiations.
    const size_t Index = Plan.NamesArguments
                             ? Frame.TypeArguments.size()
                             : llvm::find(Frame.TypeArguments, Name) - Frame.TypeArguments.begin();
    if (Index == Frame.TypeArguments.size()) {
      Frame.TypeArguments.push_back(Name);
      Frame.TypeParameters.push_back(W.fresh(Index == 0 ? "Self" : "Type" + std::to_string(Index)));
    }
    return Types.emplace_back(Type{.Name = Frame.TypeParameters[Index], .Const = T.Const});
  }

  using Declarator = llvm::function_ref<std::string(const Type &)>;
  KernelParameter &take(const std::string &Name, const Type &T, Declarator Declare,
                        const std::string &FromLaunch) {
    const auto IsLate = [&](const Type &Part) {
      return Plan.InClass && Part.VisibleFrom > Plan.In->outermost().Class->VisibleFrom &&
             Part.VisibleFrom <= Plan.In->TopLevelBegin;
    };
    for (const Type *Part = &T; Part; Part = Part->Element)
      if (IsLate(*Part) && !Part->Name.empty())
        Frame.LateTypes[Part->Name] = IsLate(*Part->Bare) ? "" : Part->Bare->Name;
    return Frame.Parameters.emplace_back(
        KernelParameter{Name, Declare(T), Declare(outsideClass(T)), FromLaunch});
  }
  void takeOwn(const std::string &TypeText, const std::string &Name,
               const std::string &FromLaunch) {
    Frame.Parameters.push_back({Name, TypeText + Name, TypeText + Name, FromLaunch});
  }
  KernelParameter &takeOwn(const std::string &Head, const Type &T, const std::string &Tail,
                           const std::string &Name, const std::string &FromLaunch) {
    return take(
        Name, T, [&](const Type &Each) { return Head + W.typeName(Each) + Tail + Name; },
        FromLaunch);
  }
  static void share(KernelParameter &P, std::string InBody, std::string FromKernel,
                    std::string FromHost) {
    P.InBody = std::move(InBody);
    P.FromKernel = std::move(FromKernel);
    P.FromHost = std::move(FromHost);
  }

  const Type &withConst(const Type &T, bool Const) {
    Type &Same = Types.emplace_back(T);
    Same.Const = Const;
    if (T.Is == Type::Array)
      Same.Element = &withConst(*T.Element, Const);
    return Same;
  }
  const Type &pointerTo(const Type &T) {
    return Types.emplace_back(Type{.Is = Type::Pointer, .Element = &T});
  }
  std::string reference(const Type &T, const std::string &Name) const {
    return W.typeName(T, T.Is == Type::Array ? "(&" + Name + ")" : "& " + Name);
  }

  void addValue(const Capture &C, const std::string &Name) {
    const std::string Host = C.Source->spelling();
    const Type &T = C.Is == Capture::Private ? withConst(*C.Ty, false) : *C.Ty;
    if (!C.Pending.empty())
      return share(
          takeOwn("cuport::forwarded<", withConst(T, false), "> ", Name, C.Pending + ".forward()"),
          W.typeName(T, Name), "*" + Name, C.Pending + ".get()");
    const bool IsPointer = T.Is == Type::Pointer;
    share(take(
              Name, T, [&](const Type &Each) { return W.typeName(Each, Name); },
              IsPointer ? D + "(" + Host + ")" : Host),
          C.Mutable ? reference(T, Name) : W.typeName(T, Name), Name,
          IsPointer ? C.Source->data() : Host);
  }

  /// A restricted pointer would let nvcc move a load across the barrier at which the threads wait
  /// for it.
  std::string restriction(const Capture &C) const {
    // Nor could a callee take it by reference, as it does a global pointer that changes.
    const bool IsBound =
        C.Source->Ty->Is == Type::Pointer &&
        llvm::any_of(llvm::make_second_range(Plan.Code.Globals), [&](const VariableSet &Each) {
          return Each.contains(C.Source->Var) && C.Source->Var->Assigned;
        });
    return (IsBound && !W.sharesBody()) ||
                   ((K.Teams || (K.Wave && K.Wave->InStages)) && (!C.Use || C.Use->Writes)) ||
                   (C.Use && Plan.InStep.contains(C.Use->Array))
               ? ""
               : "__restrict__ ";
  }

  KernelParameter &takeArray(const Capture &C, const std::string &Name) {
    const Type &Element =
        withConst(*C.Ty, C.Ty->Const || (!C.Mutable && C.Ty->Is != Type::Pointer));
    const Object &Source = *C.Source;
    const std::string Host = Source.spelling();
    if (C.Is == Capture::Array) {
      KernelParameter &P = take(
          Name, pointerTo(Element),
          [&](const Type &Each) { return W.typeName(Each, restriction(C) + Name); },
          D + "(" + Host + ")");
      share(P, W.typeName(pointerTo(Element), Name), Name, Source.data());
      return P;
    }
    const std::string Span = "cuport::span<" + W.typeName(Element) + ">";
    const std::string Count = ", " + std::to_string(Source.Ty->Count) + ")";
    const bool IsBuiltIn = Source.Ty->Is == Type::Array;
    KernelParameter &P =
        takeOwn("cuport::span<", Element, "> ", Name,
                IsBuiltIn ? Span + "(" + D + "(" + Host + ")" + Count : D + ".view(" + Host + ")");
    share(P, P.InKernel, Name, IsBuiltIn ? Span + "(" + Host + Count : Host);
    return P;
  }

  void addScratch(const Capture &C, const Sharing &How) {
    const std::string Space = W.fresh(C.Name + "_scratch"), Real = W.fresh(C.Name + "_last");
    if (How.OneElement)
      return Frame.Unpacked.push_back("cuport::one_element<" + W.typeName(*C.Ty) + "> " + C.Name +
                                      ";");
    if (How.OnStack) {
      const std::string Count = std::to_string(C.Source->Ty->Count);
      const bool IsView = C.Is == Capture::View;
      Frame.Unpacked.push_back(W.typeName(*C.Ty, (IsView ? Space : C.Name) + "[" + Count + "]") +
                               ";");
      if (IsView)
        Frame.Unpacked.push_back("cuport::span<" + W.typeName(*C.Ty) + "> " + C.Name + "(" + Space +
                                 ", " + Count + ");");
      return;
    }
    const std::string Launched = D + ".scratch(" + C.Source->spelling() + ")",
                      Length = W.fresh(C.Name + "_length");
    if (K.Teams) {
      takeOwn("cuport::scratch_space<", *C.Ty, "> ", Space, Launched);
    } else {
      // nvcc keeps an element in a register only through a parameter that is restricted.
      take(
          Space, pointerTo(*C.Ty),
          [&](const Type &Each) { return W.typeName(Each, "__restrict__ " + Space); },
          Launched + ".data()");
      takeOwn("long ", Length, Launched + ".length()");
      Frame.Unpacked.push_back(
          bindScratch(W, C, "cuport::own_part(" + Space + ", " + Length + ")", Loops.IsLast));
    }
    if (How.KeepsLast)
      takeArray(C, Real);
  }

  void addOwnCopy(const Capture &C, const Sharing &How) {
    const std::string Count = std::to_string((How.End - How.First).constant().value_or(0));
    const std::string Results = W.fresh(C.Name + "_result"),
                      Own = How.First == 0 ? C.Name : W.fresh(C.Name + "_own");
    share(takeOwn("cuport::results<", *C.Ty, ", " + Count + "> ", Results,
                  "cuport::results_of<" + Count + ">(" + D + ", " + C.Source->spelling() + ", " +
                      FormulaWriter()(How.First) + ")"),
          W.typeName(pointerTo(*C.Ty), C.Name), C.Name, C.Source->data());
    const auto [Start, Verb] = reductionWords(How.Updates[0]->Is);
    Frame.Before.push_back(W.typeName(*C.Ty, Own) + "[" + Count + "] = {};");
    if (const std::string Index = W.fresh("k"); Start != "0")
      Frame.Before.push_back("for (int " + Index + " = 0; " + Index + " < " + Count + "; ++" +
                             Index + ") " + Own + "[" + Index + "] = " +
                             (Start.empty() ? Results + ".initial[" + Index + "]" : Start) + ";");
    if (How.First != 0)
      Frame.Before.push_back(W.typeName(pointerTo(*C.Ty), C.Name) + " = " + Own + " - " +
                             Names.Formula.factor(How.First, true) + ";");
    Frame.After.push_back(Results + "." + Verb + "(" + Own + ");");
  }

  /// The same for an array that lies in the thread's copy of a mirror.
  void addOwnMember(const Object &Holder, const Sharing &How) {
    const Capture &C = *Plan.capture(Holder.carrier());
    const std::string Count = std::to_string(Holder.Ty->Count),
                      Results = W.fresh(Holder.Selected->Name + "_result"),
                      Own = Holder.spelling(*C.Source, "*" + W.fresh(C.Name + "_mirror"));
    takeOwn("cuport::results<", withConst(*Holder.Ty->Element, false), ", " + Count + "> ", Results,
            "cuport::results_of<" + Count + ">(" + D + ", " + Holder.spelling() + ")");
    const auto [Start, Verb] = reductionWords(How.Updates[0]->Is);
    if (const std::string Each = W.fresh("each"); !Start.empty())
      Frame.Before.push_back("for (auto& " + Each + " : " + Own + ") " + Each + " = " + Start +
                             ";");
    Frame.After.push_back(Results + "." + Verb + "(" +
                          (Holder.Ty->Is == Type::Array ? Own : Results + ".in(" + Own + ")") +
                          ");");
  }

  void addScratchMember(const Object &Member) {
    const std::string Host = Member.spelling(), Space = W.fresh(Member.Selected->Name + "_scratch");
    const Type &Element = *Member.Ty->Element;
    takeOwn("cuport::scratch_space<", Element, "> ", Space, D + ".scratch(" + Host + ")");
    takeOwn("cuport::span<const ", Element, "> ", W.fresh(Member.Selected->Name + "_last"),
            D + ".view(" + Host + ")");
    if (!K.Teams)
      Frame.Locals.push_back(redirectScratch(
          W, Member, "cuport::own_part(" + Space + ".data(), " + Space + ".length())",
          Loops.IsLast));
  }

  void addArray(const Capture &C) {
    const Sharing *How = Plan.sharing(C);
    if (How && How->Is == Sharing::Scratch)
      return addScratch(C, *How);
    if (How && How->Is == Sharing::Own)
      return addOwnCopy(C, *How);
    takeArray(C, C.Name);
    if (!How || How->Is != Sharing::PerBlock)
      return;
    const std::string Host = C.Source->spelling(), End = W.fresh(C.Name + "_end");
    std::pair<std::string, std::string> Range = {
        "0", C.Source->Ty->Count ? std::to_string(C.Source->Ty->Count) : Host + ".size()"};
    if (C.Use->Range)
      Range = {FormulaWriter()(C.Use->Range->first), FormulaWriter()(C.Use->Range->second)};
    else if (C.Use->needsRange())
      Range = {"cuport::extent(" + Host + ").first", "cuport::extent(" + Host + ").end"};
    const std::string First = Range.first == "0" ? "0" : W.fresh(C.Name + "_first");
    if (First != "0")
      takeOwn("long ", First, Range.first);
    takeOwn("long ", End, Range.second);
    const auto Arrays = llvm::count_if(
        Plan.Shared, [](const auto &Each) { return Each.second.Is == Sharing::PerBlock; });
    Frame.Around.push_back("cuport::in_shared_memory<" + std::to_string(Arrays) + ">(" + C.Name +
                           ", " + First + ", " + End + ", [&](auto " + C.Name + ")");
  }

  /// An object that the kernel reaches through a mirror or a pointer.
  void addIndirect(const Capture &C) {
    if (const Sharing *How = Plan.sharing(C); How && How->OnStack)
      return Frame.Unpacked.push_back(W.typeName(*C.Ty, C.Name) + ";");
    const bool IsSelf = C.Name == "this", IsMirror = C.Is == Capture::Mirror;
    const std::string Host = C.Source->spelling(),
                      Name =
                          W.fresh(IsSelf ? "self" : C.Name + (IsMirror ? "_mirror" : "_pointer"));
    Lines Parts = {Host};
    for (const Object *Part : C.Parts)
      Parts.push_back(Part->spelling());
    KernelParameter &P =
        IsMirror
            ? takeOwn(C.Mutable ? "cuport::mirror<" : "const __grid_constant__ cuport::mirror<",
                      *C.Ty, "> ", Name, D + ".mirror(" + llvm::join(Parts, ", ") + ")")
            : take(
                  Name, pointerTo(*C.Ty),
                  [&](const Type &Each) { return W.typeName(Each, restriction(C) + Name); },
                  D + "(" + addressOf(*C.Source) + ")");
    if (IsSelf) {
      std::rotate(Frame.Parameters.begin(), Frame.Parameters.end() - 1, Frame.Parameters.end());
      return;
    }
    const std::string Declaration = C.Ty->Is == Type::Pointer && C.Ty->From == Type::None
                                        ? W.typeName(*C.Ty, C.Name)
                                        : reference(*C.Ty, C.Name);
    share(P, Declaration, "*" + Name, Host);
    Frame.Unpacked.push_back(Declaration + " = *" + Name + ";");
  }

  /// Whether the kernel names C only as the counter of loops that now declare their own.
  bool onlyCounts(const Capture &C) const {
    const auto Declares = [&](const Loop &L) {
      const TeamStep *Step = K.Teams ? K.Teams->stepAt(L.Source->Where.Begin) : nullptr;
      return (Step && Step->Shares) ||
             (L.At->Counted == &L && K.Nodes.contains(L.At) && (K.Tiles || K.axisOf(*L.At)));
    };
    return llvm::all_of(C.Offsets, [&](unsigned Offset) {
      return !K.runs(Offset) || llvm::any_of(Plan.Nest->Loops, [&](const Loop &L) {
        return L.counts(C.Source->Var) && L.Source->Where.contains(Offset) && Declares(L);
      });
    });
  }

  void addPrivate(const Capture &C) {
    if (!C.EntryName.empty())
      addValue(C, C.EntryName);
    // A last value is handed in after the lambda that a block's copy of an array puts round the
    // loops.
    const bool Outlasts =
        C.takesLastFromThread() && llvm::any_of(Plan.Shared, [](const auto &Each) {
          return Each.second.Is == Sharing::PerBlock;
        });
    if (Plan.Code.Renewed.contains(C.Source->Var))
      Frame.Locals.push_back("auto&& " + C.Name + " = cuport::local<" + W.typeName(*C.Ty) +
                             ">().vector;");
    else if (!onlyCounts(C))
      (Outlasts ? Frame.Before : Frame.Locals)
          .push_back(W.typeName(*C.Ty, C.Name) + (C.ReadsEntry ? " = " + C.EntryName : "") + ";");
    if (!C.takesLastFromThread())
      return;
    takeOwn("cuport::result<", *C.Ty, "> ", C.ResultName,
            D + ".result(" + C.Source->spelling() + ")");
    Frame.After.push_back((K.isSequential() ? "" : "if (" + Loops.IsLast + ") ") + C.ResultName +
                          ".set(" + C.Name + ");");
  }

  void add(const Capture &C) {
    const std::string Host = C.Source->spelling();
    switch (C.Is) {
    case Capture::Value:
      return addValue(C, C.Name);
    case Capture::Array:
    case Capture::View:
      return addArray(C);
    case Capture::Mirror:
    case Capture::InPlace:
      return addIndirect(C);
    case Capture::Scanned:
      if (K.Scans->Appended)
        takeOwn("cuport::appending<", *C.Ty, "> ", scanName(W, *K.Scans),
                "cuport::end_of(" + D + ", " + Host + ")");
      else
        takeOwn("cuport::scan<", *C.Ty, "> ", scanName(W, *K.Scans),
                "cuport::scan_of(" + D + ", " + Host + ")");
      return;
    case Capture::Constant: {
      const std::string &Value = C.Source->Var->ConstantValue,
                        Name = W.typeName(withConst(*C.Ty, false));
      Frame.Locals.push_back("constexpr " + Name + " " + C.Name + " = " +
                             (C.Ty->IsEnum ? Name + "(" + Value + ")" : Value) + ";");
      return;
    }
    case Capture::Private:
      return addPrivate(C);
    case Capture::Reduced:
      return;
    }
  }

  std::string inKernel(const Result &R) const {
    const Capture &C = *R.Holder;
    if (C.Name == "this")
      return R.Target->spelling();
    return R.Target->spelling(*C.Source,
                              C.Is == Capture::Mirror ? "*" + W.fresh(C.Name + "_mirror") : C.Name);
  }

  void addResult(const Result &R) {
    const Update &U = *R.Updates[0];
    const Type &T =
        R.Holder->Source == R.Target
            ? *R.Holder->Ty
            : withConst(R.Target->Ty->VisibleFrom <= Plan.In->TopLevelBegin ? *R.Target->Ty
                                                                            : *R.Target->Ty->Bare,
                        false);
    const std::string Host = R.Target->spelling(), Own = inKernel(R);
    KernelParameter &P = takeOwn("cuport::result<", T, "> ", R.Name,
                                 D + ".result(" + (R.Pending.empty() ? Host : R.Pending) + ")");
    auto [Start, Verb] = reductionWords(U.Is);
    if (R.Holder->Source == R.Target) {
      // `cuport::reduce` takes its address, after which the host would keep it in memory.
      const bool IsAlone = R.Target->Is == Object::Whole && R.Target->Var->isPlainLocal();
      share(P, reference(T, (IsAlone ? "__restrict__ " : "") + Own), Own, Host);
      Frame.Before.push_back(W.typeName(Plan.InClass && W.sharesBody() ? outsideClass(T) : T, Own) +
                             " = " + (Start.empty() ? R.Name + ".initial" : Start) + ";");
    } else if (!Start.empty()) {
      Frame.Before.push_back(Own + " = " + Start + ";");
    }
    if (!U.isChoice())
      Frame.After.push_back(R.Name + "." + Verb + "(" + Own + ");");
    else if (Chosen.insert(U.Source))
      addChoice(U, R);
  }

  /// First is the key, if that is a result.
  void addChoice(const Update &U, const Result &First) {
    const std::string At = choiceName(W, U, "_at"), Key = choiceName(W, U, "_key");
    Frame.Before.push_back("long " + At + " = -1;");
    Lines Arguments;
    if (U.Is != Update::Last)
      Arguments = {std::string(U.Is == Update::Minimum ? "cuport::least" : "cuport::greatest") +
                       (U.TakesTies ? "_last" : "_first"),
                   U.Key ? Key : inKernel(First)};
    if (U.Key)
      Frame.Before.push_back(W.typeName(*U.Key->Ty->Bare, Key) + " = 0;");
    Arguments.push_back(At);
    for (const Result &R : Plan.Results)
      if (R.Updates[0]->Source == U.Source && (!U.Target || &R != &First))
        Arguments.push_back(R.Name + ".with(" + inKernel(R) + ")");
    Frame.After.push_back((U.Target ? First.Name + ".choose("
                           : U.Key  ? "cuport::choose("
                                    : "cuport::choose_last(") +
                          llvm::join(Arguments, ", ") + ");");
  }

  void addTeam() {
    const std::string Team = W.fresh("team");
    takeOwn("cuport::team ", Team, "cuport::team_of(" + D + ")");
    share(Frame.Parameters.back(), "const cuport::team& " + Team, Team, "cuport::team()");
    if (K.Teams->Pauses != 0 && !K.Teams->Children)
      Frame.After.insert(Frame.After.begin(), Team + ".hand_over();");
  }

  /// Whether a using-declaration is in force at the nest, and no variable there hides what it
  /// names.
  bool reachesNest(const Span &Using, const std::string &Name) const {
    const Stmt &Body = *Plan.In->outermost().Body;
    if (!Body.Where.contains(Using.Begin) || Using.End >= Plan.Source->Where.Begin)
      return false;
    return !holds(Body, [&](const Stmt &S) {
      return S.Is == Stmt::Block && S.Where.contains(Using.Begin) &&
             !S.Where.contains(Plan.Source->Where.Begin);
    }) && llvm::none_of(mentionsIn(W.Prog, Plan.Source->Where), [&](const Mention &M) {
      return M.Name == Name && M.Var && M.Var->Owner && !Plan.Source->Where.contains(M.DeclaredAt);
    });
  }

  void addPrelude() {
    Rewriter Text = W.Source;
    Text.add(Plan.KernelEdits);
    Lines Usings;
    for (const auto &[Using, Name] : W.Prog.Facts.LocalUsings)
      if (reachesNest(Using, Name))
        Usings.push_back(Text.render(Using) + ";");
    Frame.Locals.insert(Frame.Locals.begin(), Usings.begin(), Usings.end());
    for (const Span &Each : Plan.Prelude)
      Frame.Locals.push_back(reindent(Text.render(Each.Begin, W.Look.afterComment(Each.End)),
                                      W.Look.indentAt(Each.Begin), ""));
  }

  const NestWriter &W;
  const NestPlan &Plan;
  const Kernel &K;
  const KernelLoops &Loops;
  KernelNames &Names;
  const std::string D;
  KernelFrame Frame;
  std::deque<Type> Types;
  llvm::SetVector<const Stmt *> Chosen;
};

} // namespace

KernelFrame writeFrame(const NestWriter &W, const Kernel &K, const KernelLoops &Loops,
                       KernelNames &Names) {
  return FrameWriter(W, K, Loops, Names).write();
}

} // namespace cuport
