// Checks the algebra of polynomials and conditions.

#include "Analysis/Symbols.h"

#include <gtest/gtest.h>

using namespace cuport;

namespace {

struct Polynomial : testing::Test {
  SymbolTable Symbols;
  const Symbol &Counter = Symbols.counter("i", nullptr);
  const Poly I = Counter, N = Symbols.parameter(nullptr, "n", nullptr),
             M = Symbols.parameter(nullptr, "m", nullptr);
};

TEST_F(Polynomial, HasOneFormForEachValue) {
  EXPECT_EQ((N + M) * (N - M), N * N - M * M);
  EXPECT_EQ(N * M, M * N);
  EXPECT_TRUE((N - N).terms().empty());
  EXPECT_EQ((N + 3 - N).constant(), 3);
  EXPECT_EQ(Poly().constant(), 0);
  EXPECT_EQ((N + 3).constant(), std::nullopt);
}

TEST_F(Polynomial, MeasuresItself) {
  const Poly P = N * M * 2 - I * 3 + 4;
  EXPECT_EQ(P.degree(), 2U);
  EXPECT_EQ(Poly(7).degree(), 0U);
  EXPECT_EQ(P.magnitude(), 9);
}

TEST_F(Polynomial, FindsTheStrideOfACounter) {
  EXPECT_EQ((I * N + I * 2 + M).coefficientOf(Counter), N + 2);
  EXPECT_EQ(N.coefficientOf(Counter), Poly());
}

TEST_F(Polynomial, DividesIntoRowAndColumn) {
  EXPECT_EQ(((I + 1) * N + M - 1).divide(N), std::pair(I + 1, M - 1));
  EXPECT_EQ((I * (N + 2) + M).divide(N + 2), std::pair(I, M));
  for (const Poly &Dividend : {I * N * M + 5, I * 7 - 3, N * N - M, Poly()})
    for (const Poly &Divisor : {N, N * M, N * 2 + 1, M - N, Poly(4)}) {
      const auto [Quotient, Remainder] = Dividend.divide(Divisor);
      EXPECT_EQ(Quotient * Divisor + Remainder, Dividend);
    }
}

TEST_F(Polynomial, SeesThroughDerivedSymbols) {
  EXPECT_TRUE(Symbols.min(I, N).varies());
  EXPECT_FALSE(Symbols.min(M, N).varies());
  EXPECT_TRUE(Symbols.max(Symbols.unknown(), N).isOpaque());
  EXPECT_FALSE(Symbols.quotient(I, 2).isOpaque());
}

TEST_F(Polynomial, ForgetsProductsThatAreNotLinear) {
  EXPECT_EQ(Symbols.product(I, N), I * N);
  EXPECT_TRUE(Symbols.product(I, I + 1).isOpaque());
}

TEST_F(Polynomial, ConditionsOnConstantsFold) {
  EXPECT_TRUE(atMost(N, N).isTrue());
  EXPECT_TRUE(less(N, N).isFalse());
  EXPECT_TRUE(equal(N + 1, N).isFalse());
  EXPECT_EQ(Cond() && less(I, N), less(I, N));
  EXPECT_TRUE((Cond::never() && less(I, N)).isFalse());
  EXPECT_TRUE((Cond() || less(I, N)).isTrue());
}

TEST_F(Polynomial, NegationMovesInwards) {
  EXPECT_EQ(!less(I, N), atMost(N, I));
  EXPECT_EQ(!(less(I, N) && less(I, M)), atMost(N, I) || atMost(M, I));
  EXPECT_EQ(!Cond::unknown(), Cond::unknown());
}

} // namespace
