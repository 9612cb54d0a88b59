// Checks the compiler commands that build a port.

#include "Driver/Recipe.h"

#include "llvm/ADT/STLExtras.h"

#include <gtest/gtest.h>

using namespace cuport;
using llvm::is_contained;

namespace {

std::vector<CommandLine> commandsFor(const Recipe &Build) {
  return buildCommands(Build, {"/bin/c++", "/bin/nvcc", "/include", "/emulate", "/lib"});
}

Recipe onePort(Target BuildFor, const CompilerFlags &Flags = {}) {
  return {.Units = {{"a.cu", "a.o", "a.cpp", Flags, /*IsCuda=*/true}},
          .BuildFor = BuildFor,
          .Executable = "a"};
}

TEST(Recipe, OptimisesUnlessToldOtherwise) {
  EXPECT_TRUE(is_contained(commandsFor(onePort(Target::GPU))[0], "-O3"));
  EXPECT_FALSE(is_contained(commandsFor(onePort(Target::GPU, {.Common = {"-O0"}}))[0], "-O3"));
}

TEST(Recipe, FusesNothingWhenExact) {
  for (bool Exact : {false, true}) {
    Recipe Build = onePort(Target::GPU);
    Build.ExactFP = Exact;
    EXPECT_EQ(is_contained(commandsFor(Build)[0], "-fmad=false"), Exact);
    Build.BuildFor = Target::Emulation;
    EXPECT_EQ(is_contained(commandsFor(Build)[0], "-ffp-contract=off"), Exact);
  }
}

TEST(Recipe, KeepsUnchangedFilesFromNvcc) {
  Recipe Build = onePort(Target::GPU, {.Link = {"-lm"}});
  Build.Units.push_back({"b.c", "b.o", "b.c", Build.Units[0].Flags, /*IsCuda=*/false});
  std::vector<CommandLine> Commands = commandsFor(Build);
  ASSERT_EQ(Commands.size(), 3U);
  EXPECT_EQ(Commands[0][0], "/bin/nvcc");
  EXPECT_EQ(shellSpelling(Commands[1]), "/bin/c++ -O3 -std=c++20 -x c++ b.c -c -o b.o");
  EXPECT_EQ(llvm::count(Commands[2], "-lm"), 1);
}

TEST(Recipe, QuotesForTheShell) {
  EXPECT_EQ(shellSpelling({"-I/a_b", "", "it's", "$x;*"}), R"(-I/a_b '' 'it'\''s' '$x;*')");
}

} // namespace
