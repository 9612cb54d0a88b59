// Checks that formulas read well, and that as C++ they compute their polynomial's value.

#include "Emit/Formula.h"

#include "llvm/ADT/StringRef.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

using namespace cuport;

namespace {

/// The values of `m` and `n`, which are `int`, and of `u`, which is `unsigned`.
using Values = std::array<int64_t, 3>;

/// Evaluates sums of products by C++'s rules, so that a step taken in 32 bits wraps around.
class Evaluator {
public:
  Evaluator(llvm::StringRef Text, const Values &Given) : Text(Text), Given(Given) {}

  int64_t evaluate() {
    const int64_t Result = sum().Value;
    EXPECT_EQ(Text.str(), "");
    return Result;
  }

private:
  enum Rank { Int, Unsigned, Long };
  struct Typed {
    int64_t Value;
    Rank Ty;
  };

  static Typed wrap(int64_t Value, Rank Ty) {
    if (Ty == Int)
      return {static_cast<int32_t>(Value), Ty};
    return {Ty == Unsigned ? static_cast<uint32_t>(Value) : Value, Ty};
  }

  Typed sum() {
    Typed Left = product();
    while (Text.starts_with(" + ") || Text.starts_with(" - ")) {
      const int Sign = Text[1] == '+' ? 1 : -1;
      Text = Text.drop_front(3);
      const Typed Right = product();
      Left = wrap(Left.Value + Sign * Right.Value, std::max(Left.Ty, Right.Ty));
    }
    return Left;
  }

  Typed product() {
    Typed Left = factor();
    while (Text.consume_front(" * ")) {
      const Typed Right = factor();
      Left = wrap(Left.Value * Right.Value, std::max(Left.Ty, Right.Ty));
    }
    return Left;
  }

  Typed factor() {
    if (Text.consume_front("-")) {
      const Typed Operand = factor();
      return wrap(-Operand.Value, Operand.Ty);
    }
    if (Text.consume_front("long(")) {
      const Typed Operand = sum();
      EXPECT_TRUE(Text.consume_front(")"));
      return {Operand.Value, Long};
    }
    if (Text.consume_front("m"))
      return {Given[0], Int};
    if (Text.consume_front("n"))
      return {Given[1], Int};
    if (Text.consume_front("u"))
      return {Given[2], Unsigned};
    int64_t Literal = 0;
    EXPECT_FALSE(Text.consumeInteger(10, Literal));
    return {Literal, Text.consume_front("L") || Literal > INT32_MAX ? Long : Int};
  }

  llvm::StringRef Text;
  Values Given;
};

struct Formula : testing::Test {
  const Type Int{.Is = Type::Integer, .Name = "int", .Fields = {}, .Size = 4, .Signed = true};
  const Type Unsigned{.Is = Type::Integer, .Name = "unsigned", .Fields = {}, .Size = 4};
  SymbolTable Symbols;
  const Poly M = Symbols.parameter(nullptr, "m", &Int), N = Symbols.parameter(nullptr, "n", &Int),
             U = Symbols.parameter(nullptr, "u", &Unsigned);
  const FormulaWriter Write;
};

TEST_F(Formula, LeavesSimpleValuesAsAUserWritesThem) {
  EXPECT_EQ(Write(Poly()), "0");
  EXPECT_EQ(Write(N - 2), "n - 2");
  EXPECT_EQ(Write(U), "u");
  EXPECT_EQ(Write.factor(N), "n");
  EXPECT_EQ(Write.factor(N + 1), "(n + 1)");
}

TEST_F(Formula, WidensWhatMayOverflowOrWrap) {
  EXPECT_EQ(Write(M * N), "long(m) * n");
  EXPECT_EQ(Write(N * 2), "2L * n");
  EXPECT_EQ(Write(N - M), "long(n) - m");
  EXPECT_EQ(Write(U - 1), "long(u) - 1");
}

TEST_F(Formula, NeverDividesByZero) {
  EXPECT_EQ(Write(Symbols.quotient(M, 2)), "(m / 2)");
  EXPECT_EQ(Write(Symbols.remainder(M, N)), "(n == 0 ? 0 : m % n)");
}

TEST_F(Formula, WritesConditionsWithoutNegativeTerms) {
  EXPECT_EQ(Write(less(M, N)), "n > m");
  EXPECT_EQ(Write(atMost(M, U)), "long(u) >= m");
  EXPECT_EQ(Write(less(0, M) && (less(0, N) || less(3, M))), "m > 0 && (n > 0 || m >= 4)");
  EXPECT_EQ(Write(Cond()), "true");
  EXPECT_EQ(Write(Cond::never()), "false");
}

TEST_F(Formula, ComputesTheMathematicalValue) {
  std::mt19937 Random(1);
  const auto Pick = [&](std::initializer_list<int64_t> From) {
    return From.begin()[Random() % From.size()];
  };
  const std::array<Poly, 3> Names = {M, N, U};
  for (int Round = 0; Round < 20000; ++Round) {
    // A name plus a small number is left to `int`, so the values stop short of its limits. One is
    // small and a factor of every product, which keeps the whole within 64 bits.
    Values Given = {Pick({0, -7, 2'000'000'000, -2'000'000'000}),
                    Pick({1, -1, 2'000'000'000, -2'000'000'000}), Pick({0, 3, 4'000'000'000})};
    const size_t Small = Random() % Names.size();
    Given[Small] = Pick({0, 5, 70'000});
    Poly P;
    int64_t Expected = 0;
    for (int64_t Terms = Pick({1, 2, 3, 4}); Terms > 0; --Terms) {
      int64_t Value = Pick({1, 1, -1, -1, 2, -3, 1000});
      Poly Term = Value;
      for (const size_t Factor : {size_t(Random() % Names.size()), Small})
        if (Random() % 2) {
          Term = Term * Names[Factor];
          Value *= Given[Factor];
        }
      P = P + Term;
      Expected += Value;
    }
    const std::string Text = Write(P);
    ASSERT_EQ(Evaluator(Text, Given).evaluate(), Expected)
        << Text << " at " << testing::PrintToString(Given);
  }
}

} // namespace
