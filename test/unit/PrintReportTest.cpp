// Checks the three forms of the report.

#include "Driver/PrintReport.h"

#include "llvm/Support/JSON.h"

#include <gtest/gtest.h>

using namespace cuport;

namespace {

/// A loop on the host, with a Latin-1 byte in its note, and a loop inside a kernel.
std::string print(void (*Printer)(llvm::ArrayRef<ProgramFile>, llvm::raw_ostream &)) {
  ProgramFile File{{"a.cpp"}, {.Changed = true}};
  File.Port.Loops = {{.Where = {"a.cpp", 2, 3},
                      .Function = "f",
                      .Id = "call",
                      .Reason = "it prints",
                      .Hint = "print later",
                      .Notes = {{{"a.cpp", 3, 5}, "caf\xE9"}},
                      .HeadsNest = true},
                     {.Where = {"a.cpp", 7, 5},
                      .Function = "g",
                      .Place = Placement::SequentialOnDevice,
                      .Mapping = "flatten",
                      .Kernels = {"g_i"},
                      .Id = "sum",
                      .Reason = "it adds"}};
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  Printer(File, OS);
  return Text;
}

TEST(PrintReport, SummaryHasOneLineANest) {
  EXPECT_EQ(print(printSummary), "a.cpp:2:3: remark: loop stays on the host: it prints [call]\n");
}

TEST(PrintReport, ExplanationHasEveryLoop) {
  EXPECT_EQ(print(printExplanation),
            "a.cpp:2:3: remark: loop stays on the host: it prints [call]\n"
            "a.cpp:3:5: note: caf\xE9 [call]\n"
            "a.cpp:2:3: note: hint: print later [call]\n"
            "a.cpp:7:5: remark: loop runs in order on the device in g_i: it adds [sum]\n");
}

TEST(PrintReport, JSONIsValidWhateverTheBytes) {
  EXPECT_EQ(llvm::cantFail(llvm::json::parse(print(printJSON))),
            llvm::cantFail(llvm::json::parse(R"({"version": 1, "loops": [
    {"file": "a.cpp", "line": 2, "column": 3, "function": "f", "placement": "host", "mapping": "",
     "kernels": [], "id": "call", "reason": "it prints", "hint": "print later",
     "notes": [{"file": "a.cpp", "line": 3, "column": 5, "text": "caf\ufffd"}]},
    {"file": "a.cpp", "line": 7, "column": 5, "function": "g", "placement": "sequential-on-device",
     "mapping": "flatten", "kernels": ["g_i"], "id": "sum", "reason": "it adds", "hint": "",
     "notes": []}]})")));
}

} // namespace
