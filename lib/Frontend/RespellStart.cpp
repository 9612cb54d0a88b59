// A header that also starts a sum cannot become a range, so that assignment moves out of it:
//
//   for (sum = 0, k = 0; k < n; k++)      ->      sum = 0;
//                                                 for (k = 0; k < n; k++)

#include "Frontend/Respell.h"

namespace cuport {
namespace {

void splitCommas(const clang::Expr *E, std::vector<const clang::Expr *> &Parts) {
  const auto *Comma = llvm::dyn_cast<clang::BinaryOperator>(E->IgnoreImplicit());
  if (!Comma || !Comma->isCommaOp())
    return Parts.push_back(E);
  splitCommas(Comma->getLHS(), Parts);
  splitCommas(Comma->getRHS(), Parts);
}

const clang::Decl *namedBy(const clang::Stmt *S) {
  const auto *Name = llvm::dyn_cast<clang::DeclRefExpr>(S);
  return Name ? Name->getDecl() : nullptr;
}

/// Whether S only reads and sets V, so that no other name can reach it.
bool keepsToItself(const clang::Stmt *S, const clang::VarDecl *V) {
  if (const auto *Name = llvm::dyn_cast_or_null<clang::DeclRefExpr>(S); !S || Name)
    return !S || Name->getDecl() != V;
  const auto *Cast = llvm::dyn_cast<clang::CastExpr>(S);
  const auto *Binary = llvm::dyn_cast<clang::BinaryOperator>(S);
  const auto *Unary = llvm::dyn_cast<clang::UnaryOperator>(S);
  const bool Accesses = (Cast && Cast->getCastKind() == clang::CK_LValueToRValue) ||
                        (Binary && Binary->isAssignmentOp()) ||
                        (Unary && Unary->isIncrementDecrementOp());
  return llvm::all_of(S->children(), [&](const clang::Stmt *Child) {
    const auto *E = Accesses ? llvm::cast<clang::Expr>(Child) : nullptr;
    return (E && namedBy(E->IgnoreParens()) == V) || keepsToItself(Child, V);
  });
}

/// The local number that E sets, if that is all it does.
const clang::VarDecl *setBy(const clang::Expr *E) {
  const auto *Assignment = llvm::dyn_cast<clang::BinaryOperator>(E->IgnoreImplicit());
  const auto *V = Assignment && Assignment->getOpcode() == clang::BO_Assign
                      ? llvm::dyn_cast_or_null<clang::VarDecl>(namedBy(Assignment->getLHS()))
                      : nullptr;
  return V && V->hasLocalStorage() && V->getType()->isArithmeticType() &&
                 isRepeatable(Assignment->getRHS())
             ? V
             : nullptr;
}

/// Whether Assignment can go before Earlier with neither noticing.
bool canPass(const clang::Expr *Assignment, llvm::ArrayRef<const clang::Expr *> Earlier) {
  const clang::VarDecl *V = setBy(Assignment);
  const clang::Expr *Value =
      llvm::cast<clang::BinaryOperator>(Assignment->IgnoreImplicit())->getRHS();
  return !Value->isValueDependent() && Value->isEvaluatable(V->getASTContext()) &&
         llvm::none_of(Earlier, [&](const clang::Expr *Each) { return names(Each, V); }) &&
         keepsToItself(llvm::cast<clang::Decl>(V->getDeclContext())->getBody(), V);
}

} // namespace

bool names(const clang::Stmt *S, const clang::Decl *V) {
  return S && (namedBy(S) == V || llvm::any_of(S->children(), [&](const clang::Stmt *Child) {
                 return names(Child, V);
               }));
}

Respelling hoistAssignments(Lowering &Lower, const clang::ForStmt &Loop, const std::string &Break) {
  const Program &Prog = Lower.Prog;
  std::vector<const clang::Expr *> Parts;
  if (const auto *Init = llvm::dyn_cast_or_null<clang::Expr>(Loop.getInit()))
    splitCommas(Init, Parts);
  const auto SpanOf = [&](const clang::Expr *E) { return Lower.span(E->getSourceRange()); };
  if (Parts.size() < 2 ||
      !llvm::all_of(Parts, [&](const clang::Expr *E) { return setBy(E) && SpanOf(E).editable(); }))
    return {};
  const Span Where = Lower.span({Loop.getForLoc(), Parts.back()->getEndLoc()});
  // A comment has to stay where it is.
  const llvm::StringRef Written = Prog.text(Where);
  if (!Where.editable() || Written.contains("//") || Written.contains("/*") ||
      Written.contains('\n'))
    return {};

  const auto Copy = [&](unsigned Begin, unsigned End) {
    return Draft(std::string(Prog.text(Begin, End)), Begin, /*IsCopy=*/true);
  };
  Draft Moved, Kept;
  for (const auto &[Index, Part] : llvm::enumerate(Parts)) {
    const clang::VarDecl *V = setBy(Part);
    const bool Moves = !names(Loop.getCond(), V) && !names(Loop.getInc(), V) &&
                       (Kept.empty() || canPass(Part, llvm::ArrayRef(Parts).take_front(Index)));
    const Draft Text = Copy(SpanOf(Part).Begin, SpanOf(Part).End);
    if (Moves)
      Moved = Moved + Text + Draft(";" + Break, Where.Begin);
    else
      Kept = Kept +
             (Kept.empty() ? Copy(Where.Begin, SpanOf(Parts[0]).Begin) : Draft(", ", Where.Begin)) +
             Text;
  }
  if (Moved.empty() || Kept.empty())
    return {};
  return {.Original = Where, .Pieces = (Moved + Kept).Pieces, .Hoists = true};
}

} // namespace cuport
