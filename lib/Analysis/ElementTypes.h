// Tells, from types alone, which objects may share memory with some arrays.

#ifndef CUPORT_ANALYSIS_ELEMENTTYPES_H
#define CUPORT_ANALYSIS_ELEMENTTYPES_H

#include "Analysis/Trace.h"

#include "llvm/ADT/SetVector.h"

namespace cuport {

struct ArrayUse;

/// The element types of some arrays. Memory of an unrelated type cannot be part of them.
class ElementTypes {
public:
  explicit ElementTypes(bool StrictAliasing) : StrictAliasing(StrictAliasing) {}

  /// Bytes behind a pointer may belong to anything.
  void add(const Type &Element, bool BehindPointer);
  /// Adds the elements of an array and of its routes: all of them, or those that are written.
  void add(const ArrayUse &Use, bool BehindPointer, bool OnlyWritten);
  /// Whether an object of type T that has an address may overlap one of the arrays.
  bool mayHold(const Type &T) const;
  /// The same for a variable, and for a field of some object.
  bool mayHold(const Variable &V) const;
  bool mayHold(const Field &F) const;
  bool hasElements(const Type &Record) const { return Records.contains(Record.Bare); }
  /// Whether they may hold some of the self-contained T, or of the text that T points at.
  bool mayReach(const Type &T) const;

private:
  llvm::SetVector<const Type *> Leaves, Records;
  bool StrictAliasing, Anything = false;
  /// Whether pointers and containers are among the elements, or inside them.
  bool Rows = false;
};

/// Whether the scalar or record O may lie in one of the arrays.
bool mayLieIn(const ElementTypes &Arrays, const Object &O);

} // namespace cuport

#endif
