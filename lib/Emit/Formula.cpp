#include "Emit/Formula.h"

#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

constexpr int64_t SmallOffset = 4;

bool isLong(const Symbol &S) {
  return S.Ty ? S.Ty->Size == 8
              : (S.Is != Symbol::Quotient && S.Is != Symbol::Remainder && S.Is != Symbol::Select);
}

/// Whether P is made of named constants, and far from the limits of an `int`.
bool isSmall(const Poly &P) {
  return llvm::all_of(P.terms(), [](const auto &Term) {
    return std::abs(knownValue(Poly(Term.first, Term.second)).value_or(INT32_MAX)) < (1 << 24);
  });
}

Poly positivePart(const Poly &P) {
  Poly Part;
  for (const auto &[M, Coefficient] : P.terms())
    Part = Part + Poly(M, std::max<int64_t>(Coefficient, 0));
  return Part;
}

} // namespace

std::string addressOf(const Object &O) {
  const std::string Text = O.spelling();
  return Text.starts_with('*') ? Text.substr(1) : "&" + Text;
}

std::string FormulaWriter::write(const Symbol &S) const {
  if (S.Inspects)
    return S.Alias + S.Name;
  if (Alias && !S.Alias.empty())
    return Alias(S);
  switch (S.Is) {
  case Symbol::Min:
  case Symbol::Max:
    return (S.Is == Symbol::Min ? "cuport::least(" : "cuport::most(") + (*this)(S.A) + ", " +
           (*this)(S.B) + ")";
  case Symbol::Select:
    return "(" + (*this)(S.If) + " ? " + write(S.A, true) + " : " + write(S.B, true) + ")";
  case Symbol::Quotient:
  case Symbol::Remainder: {
    // The original may never reach this division.
    const std::string Divisor = factor(S.B, true);
    return "(" + (knownValue(S.B).value_or(0) != 0 ? "" : Divisor + " == 0 ? 0 : ") +
           factor(S.A, true) + (S.Is == Symbol::Quotient ? " / " : " % ") + Divisor + ")";
  }
  case Symbol::Unknown:
    return "?";
  case Symbol::Element: {
    const std::string Holder = Spell(*S.Source);
    if (S.Source->InPlace)
      return Holder.starts_with('*') ? Holder.substr(1) + "->" + S.Name.substr(1) : Holder + S.Name;
    const bool Arrow = S.A == 0 && !S.Name.empty() && S.Source->Ty->Is == Type::Pointer &&
                       S.Source->Ty->From == Type::None;
    return Holder + (Arrow ? "->" + S.Name.substr(1) : "[" + (*this)(S.A) + "]" + S.Name);
  }
  default:
    return (S.Source ? Spell(*S.Source) : "") + S.Name;
  }
}

/// Size times M. With Wide, it is worked out in 64 bits.
std::string FormulaWriter::write(const Monomial &M, int64_t Size, bool Signed, bool Wide) const {
  std::vector<std::string> Factors;
  Wide &= M.empty() || !isLong(*M.front());
  if (Size != 1 || M.empty())
    Factors.push_back(std::to_string(Size) + (std::exchange(Wide, false) && !M.empty() ? "L" : ""));
  for (const Symbol *S : M) {
    const bool Converts =
        std::exchange(Wide, false) || (S->Ty && (S->Ty->IsEnum || (Signed && !S->Ty->Signed)));
    const std::string Text = write(*S);
    Factors.push_back(Converts && !Text.starts_with("long(") ? "long(" + Text + ")" : Text);
  }
  return llvm::join(Factors, " * ");
}

std::string FormulaWriter::write(const Poly &P, bool Signed) const {
  std::vector<std::pair<Monomial, int64_t>> Terms(P.terms().begin(), P.terms().end());
  const auto Lead = llvm::find_if(Terms, [](const auto &Term) { return Term.second > 0; });
  if (Lead != Terms.end())
    std::rotate(Terms.begin(), Lead, Lead + 1);
  const bool Alone = Terms.size() == 1 && P.degree() == 1 && Terms[0].second == 1;
  Signed |= !Alone && llvm::any_of(Terms, [](const auto &Term) {
    return llvm::any_of(Term.first,
                        [](const Symbol *S) { return S->Ty && !S->Ty->Signed && !isLong(*S); });
  });

  // Only a symbol plus a small number, as the user would write it too, is left to `int`.
  bool SumIsNarrow = llvm::count_if(Terms, [&](const auto &Term) {
                       return !Term.first.empty() || std::abs(Term.second) > SmallOffset;
                     }) > 1;
  std::string Text;
  for (const auto &[M, Coefficient] : Terms) {
    const bool Multiplies = M.size() > 1 || std::abs(Coefficient) > 1;
    const bool Wide = !M.empty() && (std::exchange(SumIsNarrow, false) || Multiplies);
    if (Text.empty())
      Text = Coefficient < 0 ? "-" : "";
    else
      Text += Coefficient < 0 ? " - " : " + ";
    Text += write(M, std::abs(Coefficient), Signed, Wide && !isSmall(P));
  }
  return Terms.empty() ? "0" : Text;
}

std::string FormulaWriter::factor(const Poly &P, bool Signed) const {
  const bool Simple =
      P.constant() || (P.terms().size() == 1 && P.degree() == 1 && P.terms().begin()->second == 1);
  return Simple ? write(P, Signed) : "(" + write(P, Signed) + ")";
}

std::string FormulaWriter::guard(const Poly &P) const {
  for (const auto &[M, Coefficient] : P.terms()) {
    const Poly Rest = P - Poly(M, Coefficient);
    if (M.size() != 1 || M[0]->Is != Symbol::Max || Coefficient != 1 || !Rest.constant())
      continue;
    const Poly &A = M[0]->A, &B = M[0]->B;
    if (Rest != -1 || A + B != 0)
      return (*this)(atMost(0, A + Rest) || atMost(0, B + Rest));
    const Poly Above = positivePart(A);
    return write(Above, true) + " != " + write(Above - A, true);
  }
  return (*this)(atMost(0, P));
}

std::string FormulaWriter::operator()(const Cond &C) const {
  if (C.Is == Cond::Unknown)
    return "?";
  if (C.Is == Cond::And || C.Is == Cond::Or) {
    std::vector<std::string> Parts;
    Parts.reserve(C.Parts.size());
    for (const Cond &Part : C.Parts)
      Parts.push_back(Part.Parts.empty() ? (*this)(Part) : "(" + (*this)(Part) + ")");
    if (Parts.empty())
      return C.isTrue() ? "true" : "false";
    return llvm::join(Parts, C.Is == Cond::And ? " && " : " || ");
  }
  const auto Constant = C.Value.terms().find({});
  const bool Strict =
      C.Is == Cond::NonNegative && Constant != C.Value.terms().end() && Constant->second == -1;
  const Poly Gap = C.Value + (Strict ? 1 : 0);
  const Poly Above = positivePart(Gap);
  const char *const Inequality = Strict ? " > " : " >= ";
  return write(Above, true) + (C.Is == Cond::Zero ? " == " : Inequality) + write(Above - Gap, true);
}

} // namespace cuport
