// The unknowns of a nest's polynomials: what it is given, its counters, and what it derives from
// them by operations other than sums and products.

#ifndef CUPORT_ANALYSIS_SYMBOLS_H
#define CUPORT_ANALYSIS_SYMBOLS_H

#include "Analysis/Polynomial.h"

#include <deque>
#include <string>

namespace cuport {

struct Object;
struct Type;

struct Symbol {
  enum Kind {
    Parameter, ///< Keeps one value for the whole nest.
    Counter,
    Twin,    ///< The counter A in a second iteration.
    Unknown, ///< Any value that Meaning allows.
    Min,
    Max,
    Select,    ///< If ? A : B.
    Quotient,  ///< A / B, rounded towards zero.
    Remainder, ///< A % B.
    Element,   ///< Source[A], followed by Name.
  };
  Kind Is = Unknown;
  unsigned Id = 0;
  /// How a parameter or counter is written. With Source, it follows that object's name.
  std::string Name;
  const Object *Source = nullptr;
  /// Null for a derived symbol, which is computed as a `long`.
  const Type *Ty = nullptr;
  /// For a bound on what an array holds: that array. Name is `least` or `most`.
  const Object *Inspects = nullptr;
  /// For a value that only the host can work out, its name in a kernel.
  std::string Alias;
  /// The value of a parameter that is a named constant.
  std::optional<int64_t> Known;
  Poly A, B;
  Cond If;
  /// For a counter whose step is known only at run time: that step. A is then its first value.
  std::optional<Poly> Stride;
  /// For an unknown that is loaded: the subscript that alone decides it.
  std::optional<Poly> Key;
  /// For an unknown that differs between any two values of a counter: that counter.
  const Symbol *Numbers = nullptr;
  /// For one from a constant table: its least and greatest values. They would make ranges wider
  /// than what is touched, so they only tell the signs of remainders.
  std::optional<std::pair<int64_t, int64_t>> Among;
  /// A fact about its value that always holds.
  Cond Meaning;
  /// All the symbols that it is computed from, however indirectly.
  std::vector<const Symbol *> Sources;
  bool Varies = false, Opaque = false;
};

/// P with named constants replaced by their values, if that leaves a number.
std::optional<int64_t> knownValue(const Poly &P);

class SymbolTable {
public:
  /// The same arguments give the same symbol.
  Symbol &parameter(const Object *Source, const std::string &Name, const Type *Ty);
  Symbol &element(const Object &Holder, const Poly &Index, const std::string &Fields,
                  const Type &T);
  const Symbol &counter(const std::string &Name, const Type *Ty);
  const Symbol &twin(const Symbol &Counter);
  /// A new value about which nothing is known but the bounds given.
  const Symbol &unknown(std::optional<int64_t> Low = {}, std::optional<int64_t> High = {});

  /// A new value from Low to High.
  const Symbol &between(const Poly &Low, const Poly &High);

  /// S, to add to what is known of it.
  Symbol &edit(const Symbol &S) { return Symbols[S.Id]; }

  Poly min(const Poly &A, const Poly &B);
  Poly max(const Poly &A, const Poly &B);
  Poly select(const Cond &If, const Poly &A, const Poly &B);
  Poly quotient(const Poly &A, const Poly &B);
  Poly remainder(const Poly &A, const Poly &B);
  /// -A, with the sign taken inside a minimum or maximum.
  Poly negate(const Poly &A);
  /// A * B, or an unknown if that would not be linear in what varies.
  Poly product(const Poly &A, const Poly &B);

  /// The Id of the next symbol.
  unsigned size() const { return Symbols.size(); }

private:
  Symbol &create(Symbol::Kind Is);
  Poly derive(Symbol::Kind Is, const Poly &A, const Poly &B, const Cond &If,
              llvm::function_ref<Cond(const Poly &)> Meaning);

  std::deque<Symbol> Symbols;
};

} // namespace cuport

#endif
