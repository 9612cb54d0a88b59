#include "Emit/Operands.h"

#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

Operand single(std::string Text, const Object &Value) {
  return {std::move(Text), Value.Ty, {Value.spelling()}};
}

/// The name of a row, ready for a subscript.
std::string subscriptable(const Object &Holder) {
  const std::string Name = Holder.spelling();
  return Name.starts_with('*') ? "(" + Name + ")" : Name;
}

Lines pathOf(const ArrayUse &Use, const Route &Last) {
  Lines Path = Last.Parent ? pathOf(Use, Use.Routes[*Last.Parent])
                           : Lines{subscriptable(*Use.Array->Parent)};
  Path.emplace_back();
  for (const Field *Each : Last.Fields)
    Path.back() += "." + Each->Name;
  return Path;
}

Operand array(std::string Text, const ArrayUse &Use) {
  const Object &Holder = *Use.Array->Parent;
  if (Holder.InPlace)
    return single(std::move(Text), Holder);
  Operand Made{std::move(Text), Use.Array->Ty, {subscriptable(Holder)}, /*IsIndexed=*/true};
  for (; !Use.Linked && Made.Element->isRow(); Made.Element = Made.Element->Element)
    Made.Path.emplace_back();
  return Made;
}

class OperandWriter {
public:
  OperandWriter(const NestWriter &W, const std::string &Asker) : W(W), Plan(W.Plan), Asker(Asker) {}

  std::vector<Operand> list(bool Forwards) const {
    std::vector<Operand> All;
    for (const Capture &C : Plan.Captures)
      listCapture(C, Forwards, All);
    for (const Result &R : Plan.Results)
      All.push_back(single("cuport::reduce(" +
                               (Forwards && !R.Pending.empty() ? R.Pending : R.Target->spelling()) +
                               ")",
                           *R.Target));
    return All;
  }

  Lines inspections() const {
    Lines Steps;
    for (const std::string &Arguments : Plan.Sized)
      Steps.push_back("const auto " +
                      W.fresh(Arguments.substr(0, Arguments.find(',')) + "_extent") +
                      " = cuport::sized(" + Arguments + ");");
    for (const auto &[Array, Name] : Plan.Inspected)
      Steps.push_back("const auto " + Name + " = " + Asker + "values(" + indices(*Array) + ");");
    return Steps;
  }

private:
  std::string range(const std::pair<Poly, Poly> &Range) const {
    return ", " + Formula(Range.first) + ", " + Formula(Range.second);
  }

  /// An array and the part of it that is used.
  std::string elements(const ArrayUse &Use) const {
    const Object &Holder = *Use.Array->Parent;
    if (Holder.InPlace)
      return addressOf(Holder) + ", 0, 1";
    std::string Text = Holder.spelling();
    if (const auto Range = Use.Overwritten ? Use.Overwritten : Use.Range)
      Text += range(*Range);
    for (const auto &Inner : Use.InnerRanges)
      Text += range(Inner);
    return Text;
  }

  /// The same for an index array, which may be a row of a table.
  std::string indices(const Object &Array) const {
    const ArrayUse &Use = *Plan.use(Array);
    if (!Array.Ty->isRow())
      return elements(Use);
    return subscriptable(*Array.Parent) + "[" + Formula(Use.Accesses[0]->Path[0].Index) + "]" +
           (Use.InnerRanges.empty() ? "" : range(Use.InnerRanges[0]));
  }

  std::string selector(const std::vector<const Field *> &Fields) const {
    Lines Names;
    for (const Field *Each : Fields)
      Names.push_back(Each->IsPublic ? Each->Name : Plan.RouteAccessors.lookup(Each) + "()");
    return "CUPORT_MEMBER(" + llvm::join(Names, ".") + ")";
  }

  std::string route(const ArrayUse &Use, const Route &Last) const {
    const std::string Start = Last.Parent ? route(Use, Use.Routes[*Last.Parent])
                                          : "cuport::inside(" + elements(Use) + ")";
    const std::string Extent = !Last.Length.empty() ? ", " + selector(Last.Length)
                               : Last.Range         ? range(*Last.Range)
                                                    : "";
    if (Last.Fields.empty())
      return Start + ".rows(" + (Extent.empty() ? "" : Extent.substr(2)) + ")";
    return Start + ".member(" + selector(Last.Fields) + Extent + ")";
  }

  void listArray(const ArrayUse &Use, std::vector<Operand> &All) const {
    const Sharing How = Plan.Shared.lookup(Use.Array);
    const std::string Holder = Use.Array->Parent->spelling();
    if (How.Is == Sharing::Scratch && !How.OnStack)
      All.push_back({"cuport::scratch(" + Holder + ", " + Formula(How.End) + ")"});
    if (How.Is == Sharing::Own)
      All.push_back(array("cuport::reduce(" + Holder + range({How.First, How.End}) + ")", Use));
    else if (How.Is != Sharing::Scratch || How.KeepsLast)
      All.push_back(
          array((Use.Overwritten     ? "cuport::write("
                 : Use.OverwrittenIf ? "cuport::write_if(" + Formula(*Use.OverwrittenIf) + ", "
                 : Use.writesBesideRoutes() ? "cuport::update("
                                            : "cuport::read(") +
                    (Use.Linked && Use.Array->Ty->isRow() ? "cuport::inside(" + elements(Use) + ")"
                                                          : elements(Use)) +
                    ")",
                Use));
    if (Plan.InStep.contains(Use.Array))
      All.back().Text = "cuport::in_step(" + All.back().Text + ")";
    for (const Route &Each : Use.Routes)
      All.push_back({(Each.Writes ? "cuport::update(" : "cuport::read(") + route(Use, Each) + ")",
                     Each.Row->Element, pathOf(Use, Each), /*IsIndexed=*/true});
    if (How.Is == Sharing::Spaced)
      All.push_back({"cuport::require(" + Asker + "spaced(" + How.Index->Parent->spelling() + ", " +
                     (How.Lengths ? How.Lengths->Parent->spelling() : Formula(How.Length)) +
                     range({How.First, How.End}) + "))"});
    else if (How.Index && How.Is != Sharing::Apart)
      All.push_back({"cuport::require(" + Asker +
                     (How.Is == Sharing::Rising ? "rising("
                      : How.SkipsAbsent         ? "distinct_or_absent("
                                                : "distinct(") +
                     indices(*How.Index) + "))"});
  }

  void listCapture(const Capture &C, bool Forwards, std::vector<Operand> &All) const {
    const std::string Host = C.Source->spelling();
    for (const ArrayUse &Use : Plan.Deps.Arrays)
      if (&Use.Array->carrier() == C.Source)
        listArray(Use, All);
    if (!C.Use && (C.Is == Capture::Array || C.Is == Capture::View ||
                   (!C.EntryName.empty() && C.Ty->Is == Type::Pointer)))
      All.push_back(single("cuport::read(" + Host +
                               (C.Is == Capture::View && C.Ty->isRow() ? ")" : ", 0, 0)"),
                           *C.Source));
    else if (!C.Use && C.Is == Capture::InPlace)
      All.push_back(single("cuport::read(" + addressOf(*C.Source) + ", 0, 1)", *C.Source));
    else if (!C.Pending.empty() && Forwards)
      All.push_back({"cuport::after(" + C.Pending + ")"});
    else if (C.Pending.empty() && C.takesLastFromThread())
      All.push_back(single("cuport::last(" + Host + ")", *C.Source));
  }

  const NestWriter &W;
  const NestPlan &Plan;
  const std::string &Asker;
  const FormulaWriter Formula;
};

} // namespace

std::vector<Operand> listOperands(const NestWriter &W, bool Forwards, const std::string &Asker) {
  return OperandWriter(W, Asker).list(Forwards);
}

Lines writeInspections(const NestWriter &W, const std::string &Asker) {
  return OperandWriter(W, Asker).inspections();
}

Cond prerequisitesOf(const NestPlan &Plan) {
  Cond Runs;
  for (const Loop *L : llvm::reverse(Plan.Nest->Prerequisites))
    Runs = Runs && less(0, L->distance());
  return Runs;
}

Lines writePointerTests(const NestPlan &Plan) {
  Lines Tests;
  for (const Object *Pointer : Plan.Nest->MaybeNull)
    Tests.push_back("cuport::readable(" + Pointer->spelling() + ")");
  return Tests;
}

} // namespace cuport
