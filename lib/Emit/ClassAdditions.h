// Collects the members that a port adds to the user's classes, and writes them in.

#ifndef CUPORT_EMIT_CLASSADDITIONS_H
#define CUPORT_EMIT_CLASSADDITIONS_H

#include "Emit/Writer.h"

#include "llvm/ADT/SetVector.h"

namespace cuport {

class ClassAdditions {
public:
  ClassAdditions(const Program &Prog, const PortPlan &Plan, const Style &Look)
      : Prog(Prog), Plan(Plan), Look(Look) {}

  void add(const Type &Class, const std::string &Text) { Members[Class.BodyEnd].insert(Text); }
  void addAccessor(const Field &Member, const std::string &Name, bool Mutable);
  /// All that the nest needs to reach its data.
  void addAccessors(const NestPlan &Nest);
  /// A copy assignment that leaves each vector where it is, but for those OnHost.
  void addAssignment(const Type &Class, llvm::ArrayRef<const Field *> OnHost);
  /// Lets the runtime find the vectors in T, at any depth.
  void listAllMembers(const Type &T);

  void write(Rewriter &Out) const;

private:
  using Texts = llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>;

  void listMembers(const Type &Owner);
  /// Code that stands before an accessor could not use a deduced return type.
  bool isUsedInClass(const Field &Member, const std::string &Accessor) const;

  const Program &Prog;
  const PortPlan &Plan;
  const Style &Look;
  /// What to add to each class, by its closing brace.
  std::map<unsigned, Texts> Members;
};

} // namespace cuport

#endif
