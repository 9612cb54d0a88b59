// Checks which angle brackets are taken for a kernel launch.

#include "Driver/LowerLaunches.h"

#include <gtest/gtest.h>

using cuport::lowerLaunches;

namespace {

TEST(LowerLaunches, ReplacesBothBrackets) {
  EXPECT_EQ(lowerLaunches("k<<<g,\n b>>>(x); j<int><<<1, 1>>>(), j<<<2, 2>>> ();"),
            "k * cuport::emulate::launch(g,\n b)(x); j<int> * cuport::emulate::launch(1, 1)(), "
            "j * cuport::emulate::launch(2, 2) ();");
}

TEST(LowerLaunches, LeavesOtherAngleBrackets) {
  for (const char *Text :
       {"vector<vector<vector<int>>> v(3);", "// k<<<1, 1>>>();\n/* k<<<1, 1>>>() */",
        "puts(\"k<<<1, 1>>>()\");", "puts(R\"x(\" k<<<1, 1>>>() \")x\");",
        "friend A &operator<<<B<C<int>>>(A &, D);", "k<<<1, 1; a<b<c<int>>> d;"})
    EXPECT_EQ(lowerLaunches(Text), Text);
}

TEST(LowerLaunches, KeepsTemplatesInTheConfiguration) {
  EXPECT_EQ(lowerLaunches("k<<<f<a<b<int>>>(n), size<a<int>>>>>(a<b<c<int>>>());"),
            "k * cuport::emulate::launch(f<a<b<int>>>(n), size<a<int>>)(a<b<c<int>>>());");
}

TEST(LowerLaunches, TakesADigitSeparatorForPartOfItsNumber) {
  EXPECT_EQ(lowerLaunches("k<<<1'000, 1>>>('a');"), "k * cuport::emulate::launch(1'000, 1)('a');");
}

TEST(LowerLaunches, StopsAtTheEndOfAMacro) {
  EXPECT_EQ(lowerLaunches("#define RUN k<<<1, \\\n 1>>>()\na<b<c<int>>> v;"),
            "#define RUN k * cuport::emulate::launch(1, \\\n 1)()\na<b<c<int>>> v;");
}

} // namespace
