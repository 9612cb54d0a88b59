// Formats loop reports as compiler messages and as JSON.

#include "Driver/PrintReport.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace cuport {
namespace {

void printMessage(const Position &Where, StringRef Level, const Twine &Text, StringRef Id,
                  raw_ostream &OS) {
  OS << Where.File << ':' << Where.Line << ':' << Where.Column << ": " << Level << ": " << Text
     << " [" << Id << "]\n";
}

struct PlacementWords {
  StringRef Name, Phrase;
};

PlacementWords wordsFor(Placement Place) {
  switch (Place) {
  case Placement::Parallel:
    return {"parallel", "runs in parallel"};
  case Placement::SequentialOnDevice:
    return {"sequential-on-device", "runs in order on the device"};
  case Placement::Host:
    return {"host", "stays on the host"};
  }
  llvm_unreachable("every placement has its words");
}

void printVerdict(const LoopReport &Loop, raw_ostream &OS) {
  std::string Verdict = wordsFor(Loop.Place).Phrase.str();
  if (Loop.Place != Placement::Host && !Loop.Kernels.empty())
    Verdict += " in " + join(Loop.Kernels, ", ");
  printMessage(Loop.Where, Loop.Warns ? "warning" : "remark",
               "loop " + Verdict + ": " + Loop.Reason, Loop.Id, OS);
}

void printIfUnchanged(const ProgramFile &File, raw_ostream &OS) {
  if (!File.Port.Changed)
    printMessage({File.Source.Path, 1, 1}, "remark", "nothing to port in this file",
                 "nothing-to-port", OS);
}

std::string validUTF8(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

void writePosition(const Position &Where, json::OStream &JSON) {
  JSON.attribute("file", validUTF8(Where.File));
  JSON.attribute("line", Where.Line);
  JSON.attribute("column", Where.Column);
}

void writeLoop(const LoopReport &Loop, json::OStream &JSON) {
  writePosition(Loop.Where, JSON);
  JSON.attribute("function", validUTF8(Loop.Function));
  JSON.attribute("placement", wordsFor(Loop.Place).Name);
  JSON.attribute("mapping", Loop.Mapping);
  JSON.attributeArray("kernels", [&] {
    for (const std::string &Kernel : Loop.Kernels)
      JSON.value(validUTF8(Kernel));
  });
  JSON.attribute("id", Loop.Id);
  JSON.attribute("reason", validUTF8(Loop.Reason));
  JSON.attribute("hint", validUTF8(Loop.Hint));
  JSON.attributeArray("notes", [&] {
    for (const ReportNote &Note : Loop.Notes)
      JSON.object([&] {
        writePosition(Note.Where, JSON);
        JSON.attribute("text", validUTF8(Note.Text));
      });
  });
}

} // namespace

void printSummary(ArrayRef<ProgramFile> Files, raw_ostream &OS) {
  for (const ProgramFile &File : Files) {
    for (const LoopReport &Loop : File.Port.Loops)
      if (Loop.HeadsNest || Loop.Warns)
        printVerdict(Loop, OS);
    printIfUnchanged(File, OS);
  }
}

void printExplanation(ArrayRef<ProgramFile> Files, raw_ostream &OS) {
  for (const ProgramFile &File : Files) {
    for (const LoopReport &Loop : File.Port.Loops) {
      printVerdict(Loop, OS);
      for (const ReportNote &Note : Loop.Notes)
        printMessage(Note.Where, "note", Note.Text, Loop.Id, OS);
      if (!Loop.Hint.empty())
        printMessage(Loop.Where, "note", "hint: " + Loop.Hint, Loop.Id, OS);
    }
    printIfUnchanged(File, OS);
  }
}

void printJSON(ArrayRef<ProgramFile> Files, raw_ostream &OS) {
  json::OStream JSON(OS, /*IndentSize=*/2);
  JSON.object([&] {
    JSON.attribute("version", 1);
    JSON.attributeArray("loops", [&] {
      for (const ProgramFile &File : Files)
        for (const LoopReport &Loop : File.Port.Loops)
          JSON.object([&] { writeLoop(Loop, JSON); });
    });
  });
  OS << '\n';
}

} // namespace cuport
