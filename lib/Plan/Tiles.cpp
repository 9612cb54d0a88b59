// The axes of a kernel are independent, so a thread may interleave the points of its tile at will.
// What has to be shown here is that a point's text can be cut in three, around the inner loop, with
// one number passing between the parts.

#include "Plan/Tiles.h"

#include "IR/Walk.h"
#include "Plan/Captures.h"
#include "Plan/Products.h"
#include "Plan/Strides.h"

namespace cuport {
namespace {

/// What a tiled kernel spells, so that a macro would capture it.
constexpr const char *TileNames[] = {"tile",         "tiles",     "tile_of",   "steps", "step",
                                     "shared_steps", "finish",    "matrix",    "gemm",  "from",
                                     "slices",       "slices_of", "add_slices"};
/// Beyond this many operations a step, loads are not what a thread waits for.
constexpr unsigned HeaviestStep = 32;
/// Loops known to be shorter than these leave too few threads, or too little to share.
constexpr int64_t ShortestAxis = 32, FewestSteps = 8;
/// Fewer points make so few blocks that a long loop is quicker in slices, or else with a thread for
/// each.
constexpr int64_t FewestPoints = 8192;
/// The runtime makes no slices beyond these.
constexpr int64_t MostSlicedPoints = 512 * 1024, FewestSlicedSteps = 2048;

bool isShort(const Poly &Distance, int64_t Least) {
  return knownValue(Distance).value_or(Least) < Least;
}

/// Whether all that S does with Sum is to add to it.
bool onlyAdds(const Stmt &S, const Variable &Sum) {
  const auto Adds = [&](const Update &U) {
    return U.Is == Update::Sum && U.Target && U.Target->Named == &Sum &&
           llvm::none_of(U.Inputs, [&](const Expr *Input) { return mentions(*Input, Sum); });
  };
  return !mentions(S, Sum) || llvm::any_of(matchUpdates(S), Adds) ||
         ((S.Is == Stmt::Block || (S.Is == Stmt::If && !S.Init && !mentions(*S.Value, Sum))) &&
          llvm::all_of(S.Children, [&](const Stmt *Child) { return onlyAdds(*Child, Sum); }));
}

bool isOpaque(const Access &A) {
  return llvm::any_of(A.Path, [](const PathStep &Step) { return Step.Index.isOpaque(); });
}

bool countsPlainly(const Node &N) {
  const Loop &L = *N.Counted;
  return N.Source->Is == Stmt::For && !N.Source->Range && N.Source->Header.editable() &&
         L.step() == 1 && !L.Stride && !L.Header->walks() && !L.Header->StepStatement &&
         L.Header->MoreTests.empty() && L.HeaderVariables.empty() && !L.Header->Counter->Captured &&
         !findJump(N.Source->body(), Stmt::Continue);
}

class TilePlanner {
public:
  TilePlanner(const Scheduler &S, const NestPlan &Plan, const Kernel &K)
      : S(S), Nest(S.Nest), Plan(Plan), K(K), Rows(K.Axes[K.Axes.size() - 2]),
        Columns(K.Axes.back()) {
    for (const Access &A : Nest.Accesses)
      if (K.Nodes.contains(A.At))
        Accesses.push_back(&A);
    for (const Access *A : Accesses)
      if (A->Writes)
        Written.insert(A->Array);
  }

  std::optional<Tiling> plan(bool ExactFP) {
    if (!findSteps() || !sharesLoads() || !keepsNames() || !findKept() || !cut() || !findBounds())
      return std::nullopt;
    Made.InSlices = wantsSlices(ExactFP);
    if (!Made.InSlices && fixedThreads(K).value_or(FewestPoints) < FewestPoints &&
        !isShort(steps().distance(), FewestPoints))
      return std::nullopt;
    shareLoads();
    return std::move(Made);
  }

private:
  const Loop &steps() const { return *Made.Steps->Counted; }
  bool inSteps(const Node &N) const { return N.isInside(*Made.Steps); }

  bool follows(const Access &A, const Axis &Along) const {
    const Node *L = Along.around(*A.At);
    return L && cuport::follows(A, *L->Counted);
  }

  bool isWritten(const Access &A) const { return !A.OfTable && Written.contains(A.Array); }

  bool isCertain(const Access &A) const { return cuport::isCertain(S, A); }

  bool findSteps() {
    for (const Node *N : K.Nodes) {
      if (!N->Source->Where.editable() || (N->Counted ? !countsPlainly(*N) : N->HoldsLoop))
        return false;
      if (!N->Counted)
        Leaves.push_back(N);
      else if (!K.axisOf(*N) && std::exchange(Made.Steps, N))
        return false;
    }

    unsigned Operations = 0;
    for (const Node *N : K.Nodes)
      Operations += Made.Steps && N->Counted && inSteps(*N) ? N->Counted->Operations : 0;
    // The headers move out of all but a third axis, and take no declaration with them.
    const bool BatchIsOutermost =
        K.Axes.size() == 2 ||
        (K.Axes[0].Loops == std::vector{&Nest.root()} && K.Axes[0].loop().isRectangular());
    return Made.Steps && BatchIsOutermost && steps().isRectangular() &&
           Rows.loop().isRectangular() && Operations <= HeaviestStep &&
           !isShort(steps().distance(), FewestSteps) && !isShort(Rows.Distance, ShortestAxis) &&
           !isShort(Columns.Distance, ShortestAxis);
  }

  /// Whether a few tiles may have to add up many steps.
  bool wantsSlices(bool ExactFP) const {
    const Type &Kept = Made.Kept ? *Made.Kept->Ty : *Made.Element[0]->Ty;
    const Poly Steps = steps().distance();
    if (&K != &Plan.main() || (ExactFP && !Kept.isIntegral()) || Kept.Is == Type::Bool ||
        Kept.IsEnum || Kept.Size > sizeof(double) ||
        fixedThreads(K).value_or(0) > MostSlicedPoints || isShort(Steps, FewestSlicedSteps) ||
        (Steps == Rows.Distance && Steps == Columns.Distance))
      return false;
    if (Made.Kept)
      return llvm::all_of(Made.During,
                          [&](const Node *N) { return onlyAdds(*N->Source, *Made.Kept); });
    return llvm::all_of(Accesses, [&](const Access *A) {
      return !inSteps(*A->At) || !isWritten(*A) ||
             (A->Accumulates && A->Accumulates->Is == Update::Sum);
    });
  }

  /// Whether a step has a load that a row of the tile shares, and one that a column does.
  bool sharesLoads() const {
    const auto Along = [&](const Axis &One, const Axis &Other) {
      return llvm::any_of(Accesses, [&](const Access *A) {
        return !isOpaque(*A) && cuport::follows(*A, steps()) && follows(*A, One) &&
               !follows(*A, Other);
      });
    };
    return Along(Rows, Columns) && Along(Columns, Rows);
  }

  /// Whether every name means the same once the loops' scopes are gone.
  bool keepsNames() const {
    std::map<std::string, std::vector<Span>> Scopes;
    std::set<std::string> Declared;
    bool Distinct = true;
    for (const Node *N : K.Nodes) {
      if (N->Counted) {
        Scopes[N->Counted->Counter->Name].push_back(N->Source->Where);
        Distinct &= llvm::all_of(K.Nodes, [&](const Node *Other) {
          return !Other->Counted || K.axisOf(*Other) == K.axisOf(*N) ||
                 Other->Counted->Counter->Name != N->Counted->Counter->Name;
        });
        continue;
      }
      Distinct &= N->Source->Is != Stmt::Group || !N->Source->Children.empty();
      for (const Stmt *Each : declarations(*N)) {
        Distinct &= Declared.insert(Each->Declared->Name).second;
        Scopes[Each->Declared->Name] = {{N->Source->Where.Begin, N->Parent->Source->Where.End}};
      }
    }
    return Distinct &&
           llvm::none_of(K.Nodes,
                         [&](const Node *N) {
                           return N->Counted && Declared.contains(N->Counted->Counter->Name);
                         }) &&
           llvm::all_of(mentionsIn(S.Prog, Plan.Source->Where), [&](const Mention &M) {
             const auto Found = Scopes.find(M.Name);
             return Found == Scopes.end() || !K.runs(M.Offset) ||
                    llvm::any_of(Found->second,
                                 [&](const Span &Scope) { return Scope.contains(M.Offset); });
           });
  }

  static std::vector<const Stmt *> declarations(const Node &N) {
    std::vector<const Stmt *> Found =
        N.Source->Is == Stmt::Group ? N.Source->Children : std::vector{N.Source};
    llvm::erase_if(Found, [](const Stmt *Each) { return !Each->Declared; });
    return Found;
  }

  bool findKept() {
    for (const ScalarRead &Read : Nest.ScalarReads)
      if (K.Nodes.contains(Read.At) && !isFixed(*Read.Var, *Read.At) &&
          llvm::is_contained(Read.From, Definition{Made.Steps, /*Carried=*/true})) {
        if (Made.Kept && Made.Kept != Read.Var)
          return false;
        Made.Kept = Read.Var;
      }
    std::vector<const Access *> Uses;
    llvm::copy_if(Accesses, std::back_inserter(Uses),
                  [&](const Access *A) { return inSteps(*A->At) && isWritten(*A); });
    if (const Variable *V = Made.Kept)
      return Uses.empty() && V->Is == Variable::Local && V->Ty->isNumber() && !V->Captured &&
             V->Escapes.empty();
    return !Uses.empty() && findElement(Uses);
  }

  /// Whether Uses are of one element for each point, which a variable can stand in for.
  bool findElement(llvm::ArrayRef<const Access *> Uses) {
    const Access &First = *Uses[0];
    const auto IsCertain = [&](const Access *A) { return isCertain(*A); };
    if (isOpaque(First) || cuport::follows(First, steps()) || llvm::none_of(Uses, IsCertain))
      return false;
    llvm::SetVector<const Expr *, std::vector<const Expr *>> Places;
    for (const Access *A : Uses) {
      const Expr &Place = A->Source->Is == Expr::Load ? (*A->Source)[0] : *A->Source;
      const bool IsDirect = Place.Is == Expr::Index || Place.Is == Expr::Member;
      if (A->Array != First.Array || A->Path != First.Path || A->Through || A->Summary ||
          !Columns.around(*A->At) || !Place.IsLValue || !Place.Ty->isNumber() ||
          Place.Ty->Bare != First.Source->Ty->Bare ||
          !A->At->Source->Where.contains(Place.Where.Begin) || !isPure(Place) ||
          !(IsDirect ||
            (llvm::is_contained({Expr::Call, Expr::Deref, Expr::Var}, Place.Is) && isCertain(*A))))
        return false;
      Places.insert(&Place);
      // An update is one access, however often it names its target.
      if (A->Accumulates)
        Places.insert_range(mentionsOf(*A->Accumulates->Source, Place));
    }
    Made.Element = Places.takeVector();
    if (llvm::any_of(Made.Element, [](const Expr *E) { return !E->Where.editable(); }))
      return false;
    const bool OnlySteps =
        llvm::all_of(Accesses, [&](const Access *A) { return !A->Writes || inSteps(*A->At); });
    Made.NeedsStep = llvm::none_of(Accesses,
                                   [&](const Access *A) {
                                     return !inSteps(*A->At) && !A->OfTable &&
                                            A->Array == First.Array && isSamePlace(K, *A, First) &&
                                            isCertain(*A);
                                   }) &&
                     !S.Isl.implies(less(0, Rows.Distance) && less(0, Columns.Distance),
                                    less(0, steps().distance()));
    return !Made.NeedsStep || OnlySteps;
  }

  /// Whether V is the counter of a loop around N.
  static bool isCounter(const Variable &V, const Node &N) {
    return (N.Counted && N.Counted->counts(&V)) || (N.Parent && isCounter(V, *N.Parent));
  }

  /// Whether V is such a counter, or a reference. Stores through one count as its own.
  static bool isFixed(const Variable &V, const Node &N) { return V.IsReference || isCounter(V, N); }

  /// Whether N only gives names to values, and would give the same ones anywhere in the kernel.
  bool isRepeatable(const Node &N) const {
    const std::vector<const Stmt *> Declares = declarations(N);
    const auto IsSteady = [&](const Stmt *Each) {
      return Each->Declared != Made.Kept && Each->Value && isPure(*Each->Value) &&
             (Each->Declared->IsReference ||
              llvm::all_of(Nest.ScalarWrites.lookup(Each->Declared),
                           [&](const Node *Writer) { return Writer == &N; }));
    };
    return !Declares.empty() && llvm::all_of(Declares, IsSteady) &&
           llvm::none_of(Accesses, [&](const Access *A) { return A->At == &N && isWritten(*A); }) &&
           !(Made.Kept && mentions(*N.Source, *Made.Kept)) &&
           llvm::all_of(Nest.ScalarReads, [&](const ScalarRead &Read) {
             return Read.At != &N || isCounter(*Read.Var, N) ||
                    llvm::all_of(sourcesOf(Nest, Read), [&](const Node *Source) {
                      return Source == &N || Repeatable.contains(Source);
                    });
           });
  }

  NodeSet inOrder(const NodeSet &Part) const {
    return {llvm::from_range,
            llvm::make_filter_range(Leaves, [&](const Node *N) { return Part.contains(N); })};
  }

  bool isShared(unsigned Offset) const {
    return llvm::any_of(llvm::concat<const Expr *const>(Made.OfRow.Loads, Made.OfColumn.Loads),
                        [&](const Expr *Load) { return Load->Where.contains(Offset); });
  }

  /// Whether the text of Load, with the declarations that it needs, names neither the counter of
  /// Other nor a variable that a step changes.
  bool standsAlone(const Expr &Load, const Axis &Other, NodeSet &Needs) const {
    if (!Load.Where.editable() || !isPure(Load) || !addNeeds(Load.Where, Needs, /*InStep=*/true))
      return false;
    const auto IsSteady = [&](const Mention &M) {
      return M.Name != Other.loop().Counter->Name &&
             (!M.Var || (M.Var != Made.Kept &&
                         llvm::all_of(Nest.ScalarWrites.lookup(M.Var), [&](const Node *Writer) {
                           return Needs.contains(Writer) || !K.Nodes.contains(Writer) ||
                                  (Writer->Counted && Writer->Counted->counts(M.Var));
                         })));
    };
    return llvm::all_of(mentionsIn(S.Prog, Load.Where), IsSteady) &&
           llvm::all_of(Needs, [&](const Node *N) {
             return llvm::all_of(mentionsIn(S.Prog, N->Source->Where), IsSteady);
           });
  }

  /// Whether E is the number that A reads, itself or through an accessor.
  static bool yields(const Expr &E, const Access &A) {
    const Expr &Place = E.Is == Expr::Load ? E[0] : E;
    return !E.IsLValue && E.Ty->isNumber() && E.Ty->Plain && E.Ty->Size <= sizeof(double) &&
           (A.Through ? A.Through == &Place : A.Source == &E || A.Source == &Place);
  }

  SharedLoad findShared(const Axis &One, const Axis &Other) const {
    for (const Access *A : Accesses) {
      if (!Made.During.contains(A->At) || !inSteps(*A->At) || A->OfTable || isWritten(*A) ||
          !isCertain(*A) || !cuport::follows(*A, steps()) || !follows(*A, One) ||
          follows(*A, Other))
        continue;
      SharedLoad Found;
      forEachExpr(*A->At->Source, [&](const Expr &E) {
        if (Found.Loads.empty() && yields(E, *A) && !isShared(E.Where.Begin))
          Found.Loads = {&E};
      });
      if (Found.Loads.empty() || !standsAlone(*Found.Loads[0], Other, Found.Needs) ||
          llvm::any_of(Accesses, [&](const Access *Each) {
            return A->Through && Each->Through == A->Through &&
                   (isWritten(*Each) || follows(*Each, Other));
          }))
        continue;
      const Expr &First = *Found.Loads[0];
      for (const Node *N : Made.During)
        forEachExpr(*N->Source, [&](const Expr &E) {
          if (&E != &First && E.Where.editable() && sameExpr(E, First))
            Found.Loads.push_back(&E);
        });
      Found.Needs = inOrder(Found.Needs);
      return Found;
    }
    return {};
  }

  /// Gives the block one load of the rows, and one of the columns.
  void shareLoads() {
    Made.OfRow = findShared(Rows, Columns);
    Made.OfColumn = findShared(Columns, Rows);
    if (Made.OfRow.Loads.empty() || Made.OfColumn.Loads.empty()) {
      Made.OfRow = Made.OfColumn = {};
      return;
    }
    // A step no longer makes the declarations that only those loads named.
    Made.During.remove_if([&](const Node *N) { return Repeatable.contains(N); });
    for (const Node *N : NodeSet(Made.During))
      addNeeds(N->Source->Where, Made.During, /*InStep=*/true);
    Made.During = inOrder(Made.During);
  }

  /// Adds the declarations that the text at Where needs. False if one cannot be repeated there.
  bool addNeeds(const Span &Where, NodeSet &Part, bool InStep) const {
    for (const Mention &M : mentionsIn(S.Prog, Where))
      for (const Node *N : Leaves) {
        if (&Part == &Made.During && isShared(M.Offset))
          break;
        if (!N->Source->Where.contains(M.DeclaredAt) || Part.contains(N) ||
            (Made.Kept && M.DeclaredAt == Made.Kept->DeclaredAt))
          continue;
        if (!Repeatable.contains(N) || (inSteps(*N) && !InStep))
          return false;
        Part.insert(N);
        if (!addNeeds(N->Source->Where, Part, InStep))
          return false;
      }
    return true;
  }

  /// Whether the values that N reads reach it within Part.
  bool hasValues(const Node &N, const NodeSet &Part) const {
    return llvm::all_of(Nest.ScalarReads, [&](const ScalarRead &Read) {
      return Read.At != &N || Read.Var == Made.Kept || isFixed(*Read.Var, N) ||
             llvm::all_of(sourcesOf(Nest, Read),
                          [&](const Node *Source) { return Part.contains(Source); });
    });
  }

  /// Whether the element's text means the same outside the loop.
  bool canNameElement(NodeSet &Part) const {
    bool Steady = true;
    forEachExpr(*Made.Element[0], [&](const Expr &E) {
      Steady &= !E.Named || E.Named->IsReference ||
                llvm::all_of(Nest.ScalarWrites.lookup(E.Named), [&](const Node *Writer) {
                  return Repeatable.contains(Writer) || !K.Nodes.contains(Writer) ||
                         (K.axisOf(*Writer) && Writer->Counted->counts(E.Named));
                });
      Steady &= !E.Named || !steps().counts(E.Named);
    });
    return Steady && addNeeds(Made.Element[0]->Where, Part, /*InStep=*/false);
  }

  bool cut() {
    for (const Node *N : Leaves)
      if (isRepeatable(*N))
        Repeatable.insert(N);
      else
        (inSteps(*N)                    ? Made.During
         : N->Order < Made.Steps->Order ? Made.Before
                                        : Made.After)
            .insert(N);
    for (NodeSet *Part : {&Made.Before, &Made.During, &Made.After}) {
      for (const Node *N : NodeSet(*Part))
        if (!addNeeds(N->Source->Where, *Part, Part == &Made.During))
          return false;
      if (Part != &Made.During && !Made.Kept && !canNameElement(*Part))
        return false;
      *Part = inOrder(*Part);
      if (!llvm::all_of(*Part, [&](const Node *N) { return hasValues(*N, *Part); }))
        return false;
    }
    // A variable that passes through the loop must have a value when it gets there.
    return !Made.Kept || llvm::any_of(Made.Before, [&](const Node *N) {
      return Nest.ScalarWrites.lookup(Made.Kept).contains(N);
    });
  }

  bool findBounds() {
    const Loop &L = Columns.loop();
    Made.First = L.First;
    Made.End = L.End;
    if (L.isRectangular())
      return true;
    // A tile that the edge cuts also steps through points that do not exist. Those are harmless if
    // each of their loads is one that their row or their column makes anyway.
    if (!llvm::all_of(Accesses, [&](const Access *A) {
          return !Made.During.contains(A->At) || isWritten(*A) ||
                 (!isOpaque(*A) && isCertain(*A) && !(follows(*A, Rows) && follows(*A, Columns)));
        }))
      return false;
    Guards Needed;
    const std::optional<Poly> First = L.First.varies()
                                          ? S.Layouts.bounded({{L.First, L.Outside}}, Needed).low()
                                          : L.First,
                              End = L.End.varies()
                                        ? S.Layouts.bounded({{L.End, L.Outside}}, Needed).high()
                                        : L.End;
    if (!First || !End || !Needed.empty() || *End - *First != Columns.Distance)
      return false;
    Made.First = *First;
    Made.End = *End;
    Made.Exists = (L.First.varies() ? atMost(L.First, *L.Counter) : Cond()) &&
                  (L.End.varies() ? less(*L.Counter, L.End) : Cond());
    return true;
  }

  const Scheduler &S;
  const Trace &Nest;
  const NestPlan &Plan;
  const Kernel &K;
  const Axis &Rows, &Columns;
  std::vector<const Access *> Accesses;
  llvm::DenseSet<const Object *> Written;
  std::vector<const Node *> Leaves;
  NodeSet Repeatable;
  Tiling Made;
};

} // namespace

std::optional<Tiling> planTiles(const Scheduler &S, const NestPlan &Plan, const Kernel &K,
                                const PortOptions &Options) {
  if (K.Axes.size() < 2 || K.Axes.size() > 3 || K.inWaves() || K.Strided || K.BlockPerRow ||
      !K.Restored.empty() || !Plan.Shared.empty() || Plan.MayFail || Plan.searches() ||
      holdsConditionals(S.Prog, *Plan.Source) ||
      llvm::any_of(Plan.Captures, std::mem_fn(&Capture::takesLastFromThread)) ||
      llvm::any_of(TileNames,
                   [&](const char *Name) { return S.Prog.Facts.UserMacros.contains(Name); }))
    return std::nullopt;
  std::optional<Tiling> Made = TilePlanner(S, Plan, K).plan(Options.ExactFP);
  if (Made && Options.UseLibraries && !Options.ExactFP)
    Made->Library = findProduct(S, Plan, K, *Made);
  return Made;
}

} // namespace cuport
