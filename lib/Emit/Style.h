// How the user lays out the file: line ends, indentation, and which comments go with which code.

#ifndef CUPORT_EMIT_STYLE_H
#define CUPORT_EMIT_STYLE_H

#include "IR/Program.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace cuport {

class Style {
public:
  explicit Style(const Program &Prog);

  /// The white space that opens the line of Offset.
  std::string indentAt(unsigned Offset) const;
  bool startsLine(unsigned Offset) const;
  /// The end of the comment that finishes the line after Offset; Offset itself if there is none.
  unsigned afterComment(unsigned Offset) const;
  /// Where text goes that is to precede the declaration at Offset, and its comment.
  unsigned beforeDeclaration(unsigned Offset) const;
  /// The start of the `#pragma` lines that apply to the loop at Offset; Offset itself if none do.
  unsigned beforeLoopHints(unsigned Offset) const;
  /// The spaces before each statement of a block, and before its end. Empty unless statements share
  /// a line with both braces, and only spaces stand between them.
  std::vector<Span> gapsOfOneLiner(const Stmt &Block) const;

  /// One level of indentation.
  std::string Unit = "  ";

private:
  /// The line before the one that starts at LineStart, which must not be the first.
  llvm::StringRef lineBefore(unsigned LineStart) const;

  const Program &Prog;
};

/// Text with the line ends of Model's first line.
std::string withLineEnds(llvm::StringRef Text, llvm::StringRef Model);

/// Text with the indentation From changed to To, in all lines but the first.
std::string reindent(llvm::StringRef Text, llvm::StringRef From, llvm::StringRef To);

/// Head, then Items with commas between them, then Tail, broken into lines that fit. The first line
/// starts at Indent, and the others at Continuation.
std::string wrapList(llvm::StringRef Indent, const std::string &Head,
                     llvm::ArrayRef<std::string> Items, llvm::StringRef Tail,
                     llvm::StringRef Continuation);

} // namespace cuport

#endif
