// What exists before a nest starts, named by paths such as `model->grid.cells`.

#ifndef CUPORT_ANALYSIS_OBJECTS_H
#define CUPORT_ANALYSIS_OBJECTS_H

#include "IR/Program.h"

namespace cuport {

/// How one nest uses an object.
struct Usage {
  /// Whether its own value is read.
  bool Loaded = false;
  /// Whether an iteration asks for its size.
  bool Measured = false;
  /// Whether code needs it as an object of its own type, with the pointers inside it working.
  bool Mirrored = false;
  /// Whether the nest's function may name this member.
  bool Accessible = false;
  /// The member function through which it is reached otherwise.
  std::string Accessor;
};

struct Object {
  enum Kind {
    Whole,    ///< The variable Var.
    Member,   ///< The field Selected of Parent.
    Pointee,  ///< The one record or number that Parent points at.
    Elements, ///< All that Parent holds or points at. Ty is the type of one element.
  };
  Kind Is = Whole;
  const Object *Parent = nullptr;
  const Variable *Var = nullptr;
  const Field *Selected = nullptr;
  const Type *Ty = nullptr;
  mutable Usage Used = {};
  /// Whether it is plain data that goes to the device as an array of one element.
  mutable bool InPlace = false;
  /// Whether it points at one number, or one plain record, that is used as scalars are.
  mutable bool PointsAtOne = false;

  /// Whether it is a record, or a pointer to one object, that cannot go to a kernel as a plain
  /// copy.
  bool isSplit() const;
  bool holdsArray() const;
  /// The outermost object around it that is plain data, or else itself.
  const Object &unit() const;
  /// Itself, or for a bit-field or a packed member, its record.
  const Object &addressable() const;
  /// Whether some pointer or reference may lead to it, or to a record that holds it.
  bool mayHaveOtherNames() const;
  /// The object that a kernel takes as a parameter in order to use this one.
  const Object &carrier() const;
  bool isWithin(const Object &Outer) const {
    return this == &Outer || (Parent && Parent->isWithin(Outer));
  }
  /// How the host writes it.
  std::string spelling() const;
  /// How the host gets a plain pointer to its elements.
  std::string data() const;
  /// The same, where the object Named, which it lies within, is written as Name.
  std::string spelling(const Object &Named, const std::string &Name) const;
};

} // namespace cuport

#endif
