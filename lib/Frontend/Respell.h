// Writes out the loops that calls hide, so that the rest of cuport sees only loops. The file is
// then read again, and each call whose loop is not ported is put back as it was.
//
//   z = std::accumulate(w.begin(), w.end(), 0.0);      auto total = 0.0;
//                                                  ->  for (i...) total += w[i];
//                                                      z = total;
//
// RespellAlgorithm.cpp has the standard algorithms, and RespellWrapper.cpp the user's own functions
// that take a lambda. RespellStart.cpp takes sums out of the first clause of a loop.

#ifndef CUPORT_FRONTEND_RESPELL_H
#define CUPORT_FRONTEND_RESPELL_H

#include "Frontend/Lowering.h"

namespace cuport {

/// New text, which remembers where its parts come from.
class Draft {
public:
  Draft() = default;
  Draft(const char *Text) : Draft(std::string(Text)) {}
  Draft(std::string Text, unsigned Origin = Nowhere, bool IsCopy = false)
      : Pieces{{std::move(Text), Origin, IsCopy}} {}

  friend Draft operator+(Draft A, const Draft &B) {
    llvm::append_range(A.Pieces, B.Pieces);
    return A;
  }
  bool empty() const { return Pieces.empty(); }

  std::vector<Piece> Pieces;
};

/// What the expansions in one function share.
struct FunctionText {
  /// The names that new text cannot declare.
  std::set<std::string, std::less<>> Taken;
  /// Those of them that expansions have added, in order.
  std::vector<std::string> Added;
  /// The statements that have new text, by their offset.
  std::map<unsigned, Respelling> Respelled = {};
};

/// The statements that one call becomes.
class Expansion {
public:
  using Names = llvm::DenseMap<const clang::Decl *, Draft>;

  Expansion(Lowering &Lower, const clang::CallExpr &Call, FunctionText &Around)
      : Lower(Lower), Call(Call), Around(Around) {}

  /// The text of a node, with other words for some of what it names. Its lines lose the indentation
  /// of the first.
  Draft statement(const clang::Stmt *S, const Names &Renamed) {
    return copy(S, Lower.statementSpan(S), Renamed);
  }
  Draft copy(const clang::Expr *E, const Names &Renamed = Names()) {
    return copy(E, Lower.span(E->getSourceRange()), Renamed);
  }
  /// The same, in brackets unless it can be an operand without them.
  Draft operand(const clang::Expr *E, const Names &Renamed = Names());
  /// A name that the function around the call does not use.
  std::string fresh(const std::string &Base);
  /// A name that the call itself does not use, for something that only its loop can see.
  std::string local(const std::string &Base) const;
  /// What to call for a function, functor or lambda; a lambda is first given a name.
  Draft callable(const clang::Expr *E, const std::string &Name);

  /// Stands among Names for the object of a member function.
  const clang::Decl *self() const { return Lower.Context.getTranslationUnitDecl(); }
  /// Makes the call the origin of the text that has none.
  void adoptPieces();
  /// The expansion of a call in the function that this one calls, where Renamed applies.
  Expansion nested(const clang::CallExpr &Inner, const Names &Renamed) const;

  Lowering &Lower;
  const clang::CallExpr &Call;
  /// At no indentation.
  std::vector<Draft> Statements;
  /// What stands for the call's value; empty if nothing does.
  Draft Value;
  /// Whether the statements may write to more than their own variables.
  bool Writes = false;
  bool Valid = true;

private:
  Draft copy(const clang::Stmt *S, const Span &Where, const Names &Renamed);

  FunctionText &Around;
  Names Inherited;
};

void expandAlgorithm(Expansion &Out);
void expandWrapper(Expansion &Out);
/// `sum = 0; for (k = 0` for `for (sum = 0, k = 0`, with Break between them. It has no pieces if
/// nothing is to move.
Respelling hoistAssignments(Lowering &Lower, const clang::ForStmt &Loop, const std::string &Break);

/// Whether E has the same value however often, and whenever in its statement, it is evaluated.
bool isRepeatable(const clang::Expr *E);
/// Whether S, which may be null, has the name of V in it.
bool names(const clang::Stmt *S, const clang::Decl *V);
/// The lambda that E is, or null.
const clang::LambdaExpr *asLambda(const clang::Expr *E);

/// Fills in the program's Respellings.
void respellCalls(Lowering &Lower);
/// The text with them applied. Sets where each then is.
std::string applyRespellings(Program &Prog);

} // namespace cuport

#endif
