// Checks that cuport calls the system's isl, and not the copy that libLLVM exports.

#include "llvm/ADT/StringRef.h"

#include <gtest/gtest.h>
#include <isl/version.h>

namespace {

TEST(Isl, IsTheBuildThatUsesGMP) {
  llvm::StringRef Version = llvm::StringRef(isl_version()).rtrim();
  EXPECT_TRUE(Version.ends_with("GMP")) << Version.str();
}

} // namespace
