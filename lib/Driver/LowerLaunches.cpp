// Finds the brackets of each launch among the tokens, and replaces them.

#include "Driver/LowerLaunches.h"

#include "Driver/Tokens.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuport {
namespace {

constexpr StringLiteral Opening = "<<<", Closing = ">>>";

/// Finds the `>>>` that ends a launch's configuration, given the tokens after its `<<<`. Template
/// arguments in the configuration may end in `>>>` as well, so it is the statement's last one
/// outside all brackets.
const char *findClosing(ArrayRef<RawToken> Tokens, bool InDirective) {
  const char *Found = nullptr;
  int Depth = 0;
  for (const RawToken &Token : Tokens) {
    Depth += is_contained({tok::l_paren, tok::l_square, tok::l_brace}, Token.Kind);
    Depth -= is_contained({tok::r_paren, tok::r_square, tok::r_brace}, Token.Kind);
    if (Depth < 0 || (InDirective && Token.StartsLine))
      break;
    if (Depth > 0)
      continue;
    if (Token.Kind == tok::semi || Token.Kind == tok::lesslessless)
      break;
    // A longer run of '>' comes as several tokens.
    if (Token.Spelling.ends_with(">")) {
      StringRef Tail(Token.Spelling.end() - Closing.size(), Closing.size());
      if (Tail == Closing)
        Found = Tail.begin();
    }
  }
  return Found;
}

} // namespace

std::string lowerLaunches(const std::string &Text) {
  std::vector<RawToken> Tokens = tokenize(Text);
  std::string Lowered;
  const char *Copied = Text.data();
  bool InDirective = false;
  for (size_t I = 0; I < Tokens.size(); ++I) {
    const RawToken &Token = Tokens[I];
    if (Token.StartsLine)
      InDirective = Token.Kind == tok::hash;
    // `operator<<<T>` names a specialisation of `operator<<`.
    if (Token.Kind != tok::lesslessless || Token.Spelling.begin() < Copied ||
        (I > 0 && Tokens[I - 1].Spelling == "operator"))
      continue;
    const char *End = findClosing(ArrayRef(Tokens).drop_front(I + 1), InDirective);
    if (!End)
      continue;
    // A token's spelling starts with the line splice before it, if there is one.
    Lowered.append(Copied, Token.Spelling.end() - Opening.size());
    Lowered.append(" * cuport::emulate::launch(").append(Token.Spelling.end(), End).append(")");
    Copied = End + Closing.size();
  }
  return Lowered.append(Copied, Text.data() + Text.size());
}

} // namespace cuport
