#include "Plan/Legality.h"

namespace cuport {
namespace {

/// Whether N is only `V += ...`, which a closed form for V makes needless.
bool onlyAdvances(const Node &N, const Variable &V) {
  if (N.Counted)
    return N.Counted->HeaderVariables.contains(&V);
  const Expr *E = N.Source->Is == Stmt::Evaluate ? N.Source->Value : nullptr;
  return E && !N.HasEffect && E->Is == Expr::Assign && (*E)[0].Named == &V &&
         assignedVariables(*E).size() == 1;
}

} // namespace

NodeSet sourcesOf(const Trace &Nest, const ScalarRead &Read) {
  NodeSet Sources;
  for (const Definition &D : Read.From) {
    if (D.At && !D.Carried)
      Sources.insert(D.At);
    if (D.Carried)
      for (const Node *Writer : Nest.ScalarWrites.lookup(Read.Var))
        if (Writer->isInside(*D.At))
          Sources.insert(Writer);
  }
  return Sources;
}

bool Legality::hasClosedForm(const Node &L, const Variable &V) {
  const auto *Form = L.Counted->ClosedForms.find(&V);
  return Form != L.Counted->ClosedForms.end() && !Form->second.Value.isOpaque();
}

std::optional<Diagnostic> Legality::checkScalars(const Axis &A, const NodeSet &Nodes,
                                                 const Variable *Scanned) const {
  const auto Carries = [](const Variable &V, const Span &Where) {
    Diagnostic Why{Diag::CarriedScalar, {V.Name}};
    if (Where.inFile())
      Why.Notes.push_back({Where.Begin, "it is read here"});
    return Why;
  };
  for (const Node *L : A.Loops)
    for (const Variable *V : L->Counted->HeaderVariables)
      if (!hasClosedForm(*L, *V))
        return Carries(*V, L->Source->Header);

  for (const ScalarRead &Read : Nest.ScalarReads) {
    const Node *Reader = A.around(*Read.At);
    if (!Nodes.contains(Read.At) || Read.Var == Scanned ||
        (Reader && hasClosedForm(*Reader, *Read.Var)))
      continue;
    for (const Definition &D : Read.From) {
      // A value is lost if it leaves the iteration of the axis in which it was made.
      for (const Node *Source : sourcesOf(Nest, {Read.Var, Read.At, {D}, {}})) {
        const Node *Writer = A.around(*Source);
        // A header is read before its loop starts, and sees only what its own first clause set.
        const bool Stays = Writer == Reader &&
                           (Reader != Read.At || (Source == Reader && !D.Carried)) &&
                           !(D.Carried && Writer && Writer->isInside(*D.At));
        if (Writer && !Stays &&
            !(hasClosedForm(*Writer, *Read.Var) && onlyAdvances(*Read.At, *Read.Var)))
          return Carries(*Read.Var, Read.Where);
      }
    }
  }
  return std::nullopt;
}

Poly Legality::twinned(const Poly &P) const {
  Poly Result;
  for (const auto &[M, Coefficient] : P.terms()) {
    Poly Term = Coefficient;
    for (const Symbol *S : M)
      Term = Term * (S->Is == Symbol::Counter ? Nest.Symbols.twin(*S)
                     : S->Varies              ? Nest.Symbols.unknown()
                                              : *S);
    Result = Result + Term;
  }
  return Result;
}

Cond Legality::precedes(const Node &A, const Node &B, bool Swapped) const {
  // From the innermost common loop outwards; in the same iteration of all, the text decides.
  Cond Before = A.Order <= B.Order ? Cond() : Cond::never();
  for (const Node *L = A.Parent; L; L = L->Parent) {
    if (!B.isInside(*L))
      continue;
    const Poly Counter = *L->Counted->Counter;
    const Poly Ahead =
        (twinned(Counter) - Counter) * ((L->Counted->step() > 0) != Swapped ? 1 : -1);
    Before = less(0, Ahead) || (equal(Ahead, 0) && Before);
  }
  return Before;
}

Diagnostic Legality::describe(const Conflict &C) const {
  const Access *Early = C.First, *Late = C.Second;
  const Poly Counter = *Nest.root().Counted->Counter;
  const Poly Ahead = (twinned(Counter) - Counter) * Nest.root().Counted->step();
  if (!Isl.possible(C.Both, less(0, Ahead)))
    std::swap(Early, Late);
  const auto Verb = [](const Access &A) { return A.Writes ? "written" : "read"; };
  return {Diag::Dependence,
          {quote(Prog, *Early), quote(Prog, *Late), Verb(*Early), Verb(*Late)},
          {{offsetOf(*Early), std::string(Verb(*Early)) + " here"},
           {offsetOf(*Late), std::string("then ") + Verb(*Late) + " here"}}};
}

bool Legality::joins(const Axis &A, const Conflict &C) const {
  const Node *First = A.around(*C.First->At), *Second = A.around(*C.Second->At);
  if (C.Promised && A.Loops[0] == &Nest.root())
    return false;
  return !First || !Second ||
         Isl.possible(C.Both, !equal(*First->Counted->Counter, twinned(*Second->Counted->Counter)));
}

std::optional<Diagnostic> Legality::checkArrays(const Axis &A, const NodeSet &Nodes,
                                                bool Barrier) const {
  std::optional<Diagnostic> Found;
  for (const Conflict &C : Deps.Conflicts) {
    if (!Nodes.contains(C.First->At) || !Nodes.contains(C.Second->At))
      continue;
    if (!joins(A, C) || (Barrier && !(A.around(*C.First->At) && A.around(*C.Second->At))))
      continue;
    // Two different accesses explain more than one that meets itself.
    if (C.First != C.Second)
      return describe(C);
    Found = Found ? Found : describe(C);
  }
  return Found;
}

bool Legality::canPrecede(const NodeSet &Earlier, const NodeSet &Later) const {
  return llvm::none_of(Deps.Conflicts, [&](const Conflict &C) {
    const Node &A = *C.First->At, &B = *C.Second->At;
    return (Later.contains(&A) && Earlier.contains(&B) &&
            Isl.possible(C.Both, precedes(A, B, false))) ||
           (Later.contains(&B) && Earlier.contains(&A) &&
            Isl.possible(C.Both, precedes(B, A, true)));
  });
}

std::optional<Poly> Legality::waveOf(const Wavefront &W, const Node &N) const {
  const Node *Inner = W.Inner.around(N);
  if (!Inner && !W.Positions.contains(&N))
    return std::nullopt;
  return W.outerPart(*Nest.root().Counted) +
         (Inner ? *Inner->Counted->Counter : W.Positions.lookup(&N)) * W.Inner.loop().step();
}

bool Legality::dependsOnPivot(const Axis &Inner, const Poly &Pivot) const {
  const Poly Row = *Nest.root().Counted->Counter, Column = *Inner.loop().Counter;
  const auto Crosses = [&](const Poly &From, const Poly &To) {
    return less(From, To) && atMost(From, Pivot) && atMost(Pivot, To);
  };
  const auto OnOneSide = [&](const Poly &Counter) {
    return !equal(Counter, twinned(Counter)) && !Crosses(Counter, twinned(Counter)) &&
           !Crosses(twinned(Counter), Counter);
  };
  // What stands before the inner loop only reads, and a barrier follows it.
  return llvm::none_of(Deps.Conflicts, [&](const Conflict &C) {
    return Isl.possible(C.Both, OnOneSide(Row)) ||
           (Inner.around(*C.First->At) && Inner.around(*C.Second->At) &&
            Isl.possible(C.Both, equal(Row, twinned(Row)) && OnOneSide(Column)));
  });
}

bool Legality::respectsOrder(const Wavefront &W) const {
  const Poly Outer = *Nest.root().Counted->Counter;
  const Poly Middle = W.Middle ? Poly(*W.Middle->Counted->Counter) : 0;
  const Cond Apart = !equal(Outer, twinned(Outer)) || !equal(Middle, twinned(Middle));
  return llvm::none_of(Deps.Conflicts, [&](const Conflict &C) {
    const Node &A = *C.First->At, &B = *C.Second->At;
    const std::optional<Poly> First = waveOf(W, A), Second = waveOf(W, B);
    if (!First || !Second)
      return true;
    const Poly Ahead = twinned(*Second) - *First;
    return Isl.possible(C.Both, equal(Ahead, 0) && Apart) ||
           Isl.possible(C.Both, less(Ahead, 0) && precedes(A, B, false)) ||
           Isl.possible(C.Both, less(0, Ahead) && precedes(B, A, true));
  });
}

} // namespace cuport
