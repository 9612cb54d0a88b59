// Finds the pairs of accesses that may touch the same bytes, and the part of each array that a nest
// uses. Different arrays are taken not to overlap: the runtime checks that before each launch.

#ifndef CUPORT_ANALYSIS_DEPENDENCES_H
#define CUPORT_ANALYSIS_DEPENDENCES_H

#include "Analysis/Layout.h"

namespace cuport {

/// Two accesses, at least one a write, that touch the same bytes in some pair of iterations.
struct Conflict {
  const Access *First, *Second;
  /// In questions about it, the second access has the twins of its counters.
  Solver::Pair Both;
  /// Whether the user promises that it is never between two iterations of the root.
  bool Promised = false;
};

/// A row that lies in, or is, each element of an array or of the rows of another route.
struct Route {
  /// A position in the same list, or empty for the array itself.
  std::optional<size_t> Parent;
  std::vector<const Field *> Fields;
  const Type *Row;
  /// Each access that takes it, with the position in its path of the subscript in the row.
  std::vector<std::pair<const Access *, size_t>> Subscripts = {};
  bool Writes = false;
  /// For a pointer, one of these: its elements from First up to End, or the member that counts
  /// them.
  std::optional<std::pair<Poly, Poly>> Range = {};
  std::vector<const Field *> Length = {};
};

struct ArrayUse {
  const Object *Array = nullptr;
  std::vector<const Access *> Accesses;
  bool Reads = false, Writes = false;
  /// Of the accesses' first subscripts. Empty where it is not needed or not known.
  std::optional<Layout> Shape;
  /// For a later subscript that is flattened, by its access and step: one for each dimension.
  llvm::DenseMap<std::pair<const Access *, size_t>, std::vector<Poly>> InnerSubscripts;
  /// Elements from First up to End, which may be more than is touched. Empty for all of an array
  /// that knows its size.
  std::optional<std::pair<Poly, Poly>> Range;
  /// For a table of pointers, the same for each further level.
  std::vector<std::pair<Poly, Poly>> InnerRanges;
  /// Whether it has Routes in place of those, and whether it then writes outside all rows.
  bool Linked = false, WritesOwnElements = false;
  std::vector<Route> Routes;
  /// The range, if every element in it is overwritten before it is read.
  std::optional<std::pair<Poly, Poly>> Overwritten;
  /// Or else, what must hold for that to be so of Range.
  std::optional<Cond> OverwrittenIf;

  /// What the shape and the ranges rest on.
  Guards Needed;
  /// Whether the range allows for data that would lead to elements before the pointer.
  bool Loose = false;

  /// Whether it writes anything that no Route accounts for.
  bool writesBesideRoutes() const { return Linked ? WritesOwnElements : Writes; }

  /// Whether the host can look through all that is used: it is no table, or has one row in use.
  bool isInspectable() const {
    return !Array->Ty->isRow() || (!Linked && InnerRanges.size() == levelsWithRanges() &&
                                   llvm::all_of(Accesses, [&](const Access *A) {
                                     return A->Path[0] == Accesses[0]->Path[0];
                                   }));
  }

  /// The inner levels that need a range: those down to the last one that is a pointer.
  size_t levelsWithRanges() const;
  bool needsRange() const {
    return (Array->Parent->Ty->Is == Type::Pointer && !Array->Parent->InPlace) ||
           levelsWithRanges() > 0;
  }
};

struct Dependences {
  std::vector<ArrayUse> Arrays;
  std::vector<Conflict> Conflicts;
};

Dependences findDependences(Trace &Nest, Solver &Isl, LayoutFinder &Layouts);
/// Finds Use's shape and ranges. Unless it Separates, they only bound the subscripts.
void findShape(ArrayUse &Use, bool Separates, Trace &Nest, Solver &Isl, LayoutFinder &Layouts);
/// Gives an array that knows its size the range of its accesses, if that can be found.
void narrowRange(ArrayUse &Use, Trace &Nest, Solver &Isl, LayoutFinder &Layouts);
void findConflicts(const ArrayUse &Use, Trace &Nest, Solver &Isl, std::vector<Conflict> &Found);

/// That one of Use's accesses touches the element in question. Without a shape, that may be any.
Cond touches(const ArrayUse &Use, size_t Index, Trace &Nest,
             const std::optional<Cond> &Under = std::nullopt);

/// Whether the two paths go into different fields of the same record.
bool inDisjointFields(const Access &A, const Access &B);
/// That the first subscript of the element in question is from 0 up to End.
Cond liesBelow(const Poly &End, Trace &Nest);

Diagnostic unknownExtent(const Program &Prog, const ArrayUse &Use);

/// A condition on the parameters under which, given Context, the nest writes every element in the
/// bounds of Use's shape: that its rows are as long as the array's.
std::optional<Cond> overwritesAll(const ArrayUse &Use, const Cond &Context, Trace &Nest,
                                  Solver &Isl);

/// The access as the user wrote it, or the call through which it happens.
std::string quote(const Program &Prog, const Access &A);
unsigned offsetOf(const Access &A);

} // namespace cuport

#endif
