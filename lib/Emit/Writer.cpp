#include "Emit/Writer.h"

#include "Plan/FreshNames.h"

#include "llvm/ADT/StringExtras.h"

namespace cuport {

std::string fresh(const Program &Prog, const std::string &Base) {
  // Names with two underscores in a row are reserved.
  std::string Name = Base;
  if (const size_t At = Name.find("__"); At != std::string::npos)
    Name.erase(At, 1);
  return FreshNames(Prog).take(Name);
}

std::string stemOf(const Expr &Element) {
  const Expr *E = &Element;
  while (!E->Named && !E->Selected && !E->Operands.empty())
    E = E->Operands[0];
  return E->Selected                                  ? E->Selected->Name
         : E->Named && E->Named->Is != Variable::Self ? E->Named->Name
                                                      : "element";
}

std::string NestWriter::compound(const std::string &Header, const Lines &Body, bool Braces) const {
  if (!Braces && Body.size() == 1 && Body[0].starts_with("{\n"))
    return Header + " " + Body[0];
  const std::string Inside =
      Body.empty() ? "" : reindent("\n" + llvm::join(Body, "\n"), "", Look.Unit);
  return Braces || Body.size() != 1 ? Header + " {" + Inside + "\n}" : Header + Inside;
}

KernelNames::KernelNames(const NestPlan &Plan)
    : Formula([this](const Object &O) { return spell(O); },
              [this](const Symbol &S) { return Aliased.insert(&S), S.Alias; }),
      Plan(Plan) {}

std::string KernelNames::spell(const Object &O) {
  const Capture *C = Plan.capture(O.carrier());
  if (!C)
    return O.Var && O.Var->Is == Variable::Global ? O.Var->QualifiedName.substr(2) : O.spelling();
  Used.insert(C);
  const std::string Text =
      C->Name == "this"
          ? O.spelling()
          : O.spelling(*C->Source, C->Is == Capture::Private ? C->EntryName : C->Name);
  const bool NeedsView =
      (C->Is == Capture::Mirror || O.Used.Mirrored) &&
      llvm::is_contained({Type::Vector, Type::String, Type::UniquePointer}, O.Ty->From);
  return NeedsView ? "cuport::view(" + Text + ")" : Text;
}

std::string stepOf(const Loop &L, const FormulaWriter &Formula) {
  if (L.Stride)
    return L.step() > 0 ? Formula(*L.Stride) : "-long(" + Formula(*L.Stride) + ")";
  return L.Header && !L.Header->StepName.empty() ? L.Header->StepName : std::to_string(L.step());
}

std::string choiceName(const NestWriter &W, const Update &U, const char *Suffix) {
  const Result &First = *llvm::find_if(
      W.Plan.Results, [&](const Result &R) { return R.Updates[0]->Source == U.Source; });
  return W.fresh(llvm::StringRef(First.Name).rsplit("_result").first.str() + Suffix);
}

std::pair<std::string, std::string> reductionWords(Update::Kind Is) {
  constexpr std::pair<const char *, const char *> Words[] = {
      {"0", "add"},   {"1", "multiply"}, {"", "minimum"}, {"", "maximum"}, {"", "bit_and"},
      {"", "bit_or"}, {"0", "bit_xor"},  {"", "changed"}, {"", ""}};
  return Words[Is];
}

std::vector<const Object *> scratchMembers(const NestPlan &Plan) {
  std::vector<const Object *> Members;
  for (const auto &[Array, How] : Plan.Shared)
    if (How.Is == Sharing::Scratch && !How.OnStack && &Array->Parent->carrier() != Array->Parent)
      Members.push_back(Array->Parent);
  return Members;
}

std::string redirectScratch(const NestWriter &W, const Object &Member, const std::string &Own,
                            const std::string &IsLast) {
  const Capture &C = *W.Plan.capture(Member.carrier());
  return "cuport::redirect(" +
         (C.Name == "this" ? Member.spelling() : Member.spelling(*C.Source, C.Name)) + ", " + Own +
         ", " + IsLast + ", " + W.fresh(Member.Selected->Name + "_last") + ");";
}

std::string bindScratch(const NestWriter &W, const Capture &C, const std::string &Own,
                        const std::string &IsLast) {
  const std::string Elements =
      (W.Plan.sharing(C)->KeepsLast ? IsLast + " ? " + W.fresh(C.Name + "_last") + " : " : "") +
      Own + (C.Is == Capture::View ? "" : ".data()");
  return C.Source->Used.Mirrored ? "auto&& " + C.Name + " = cuport::as_vector<" +
                                       W.typeName(*C.Ty) + ">(" + Elements + ").vector;"
                                 : "auto " + C.Name + " = " + Elements + ";";
}

std::string scanName(const NestWriter &W, const Scan &S) {
  if (S.Appended)
    return W.fresh(W.Plan.capture(*S.Appended)->Name + "_end");
  return W.fresh(S.Running ? S.Running->Name + "_scan" : "scan");
}

} // namespace cuport
