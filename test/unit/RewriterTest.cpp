// Checks how edits combine, whatever the order in which they are made.

#include "Emit/Rewriter.h"

#include <gtest/gtest.h>

using namespace cuport;

namespace {

struct Rewriting : testing::Test {
  Rewriting() { Prog.Text = "0123456789"; }
  std::string whole() const { return Edits.render(0, 10); }

  Program Prog;
  Rewriter Edits{Prog};
};

TEST_F(Rewriting, CopiesWhatNoEditTouches) {
  EXPECT_EQ(whole(), "0123456789");
  Edits.replace(7, 9, "");
  Edits.replace(1, 2, "one");
  EXPECT_EQ(whole(), "0one234569");
  EXPECT_EQ(Edits.render(2, 7), "23456");
}

TEST_F(Rewriting, OrdersEditsAtOneOffsetByRankAndThenByAge) {
  Edits.replace(5, 6, "R");
  Edits.insert(5, "(", Rewriter::OpenOuter);
  Edits.insert(5, "a;", Rewriter::Statement);
  Edits.insert(5, "b;", Rewriter::Statement);
  Edits.insert(5, "}", Rewriter::Close);
  EXPECT_EQ(whole(), "01234}a;b;(R6789");
}

TEST_F(Rewriting, DropsEditsInsideAReplacement) {
  Edits.replace(2, 4, "short");
  Edits.replace(2, 8, "long");
  Edits.replace(2, 3, "shorter");
  Edits.insert(5, "x", Rewriter::Statement);
  EXPECT_EQ(whole(), "01long89");
}

TEST_F(Rewriting, RendersAPartOfWhatIsReplaced) {
  Edits.replace(2, 8, "launch");
  Edits.replace(3, 4, "name");
  EXPECT_EQ(Edits.render(2, 6), "2name45");
}

TEST_F(Rewriting, GivesBracketsToTheTextBetweenThem) {
  Edits.add({{3, 3, "double("}, {5, 5, ")"}});
  EXPECT_EQ(Edits.render(0, 3), "012");
  EXPECT_EQ(Edits.render(3, 5), "double(34)");
  EXPECT_EQ(Edits.render(5, 10), "56789");
}

TEST_F(Rewriting, FinishesOnlyTheEdits) {
  Edits.replace(1, 2, "x");
  EXPECT_EQ(Edits.render(0, 3, [](const Edit &E) { return "<" + E.Text + ">"; }), "0<x>2");
}

} // namespace
