// Checks that a question too large for isl's budget gets the cautious answer.

#include "Analysis/Solver.h"

#include <gtest/gtest.h>

using namespace cuport;

namespace {

TEST(Solver, StopsAskingAfterFourQuestionsRunOutOfBudget) {
  SymbolTable Symbols;
  const auto Parameter = [&](int Index) -> Poly {
    return Symbols.parameter(nullptr, "p" + std::to_string(Index), nullptr);
  };
  // Each call gives a new contradiction, behind 2^Choices alternatives.
  int Bound = 0;
  const auto Contradiction = [&](int Choices) {
    Cond All;
    for (int I = 1; I <= Choices; ++I)
      All = All && !equal(Parameter(I), 0);
    ++Bound;
    return All && less(Parameter(0), Bound) && less(Bound, Parameter(0));
  };

  Solver Isl(Symbols, Cond());
  for (int Question = 0; Question < 4; ++Question) {
    EXPECT_FALSE(Isl.possible(Contradiction(1)));
    EXPECT_EQ(Isl.exhausted(), Question > 0);
    EXPECT_TRUE(Isl.possible(Contradiction(20)));
  }
  EXPECT_TRUE(Isl.possible(Contradiction(1)));
}

} // namespace
