// Writes polynomials and conditions as C++ that computes their mathematical value.

#ifndef CUPORT_EMIT_FORMULA_H
#define CUPORT_EMIT_FORMULA_H

#include "Analysis/Trace.h"

#include <functional>

namespace cuport {

class FormulaWriter {
public:
  /// Spell says how an object is written where the formula stands. In a kernel, Alias names a value
  /// that only the host can work out.
  explicit FormulaWriter(
      std::function<std::string(const Object &)> Spell =
          [](const Object &O) { return O.spelling(); },
      std::function<std::string(const Symbol &)> Alias = nullptr)
      : Spell(std::move(Spell)), Alias(std::move(Alias)) {}

  /// A value that is right once it is converted to `long`, as the runtime does with its arguments.
  std::string operator()(const Poly &P) const { return write(P, /*Signed=*/false); }
  std::string operator()(const Cond &C) const;
  /// That P is not negative.
  std::string guard(const Poly &P) const;
  /// P in brackets, unless it can be a factor without them.
  std::string factor(const Poly &P, bool Signed = false) const;

private:
  std::string write(const Poly &P, bool Signed) const;
  std::string write(const Monomial &M, int64_t Size, bool Signed, bool Wide) const;
  std::string write(const Symbol &S) const;

  std::function<std::string(const Object &)> Spell;
  std::function<std::string(const Symbol &)> Alias;
};

std::string addressOf(const Object &O);

} // namespace cuport

#endif
