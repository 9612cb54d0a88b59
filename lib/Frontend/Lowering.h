// Turns Clang's AST into the IR. LowerDecl.cpp has types and declarations, LowerStmt.cpp
// statements, LowerExpr.cpp expressions and LowerLibrary.cpp calls of the standard library.

#ifndef CUPORT_FRONTEND_LOWERING_H
#define CUPORT_FRONTEND_LOWERING_H

#include "Frontend/ClangAST.h"
#include "IR/Program.h"

namespace cuport {

class Lowering {
public:
  Lowering(clang::ASTContext &Context, Program &Prog)
      : Context(Context), Sources(Context.getSourceManager()), Prog(Prog) {}

  /// The function for D. Its body is filled in by lowerBodies.
  Function *function(const clang::FunctionDecl *D);
  Variable *variable(const clang::ValueDecl *D);
  const Type *type(clang::QualType T);
  /// Lowers the bodies of all functions asked for so far, and of those they call.
  void lowerBodies();

  /// The offset of L, or of the macro call that holds it; Nowhere outside the file being ported.
  unsigned offset(clang::SourceLocation L) const;
  /// The same, but for a token in a macro's argument, where that token is written.
  unsigned fileOffset(clang::SourceLocation L) const;
  Span span(clang::SourceRange R) const;
  /// The offset from which D can be named at namespace scope.
  unsigned visibleFrom(const clang::Decl *D) const;
  bool isLibrary(const clang::Decl *D) const;
  /// Why the loops of D cannot become launches; empty if they can.
  std::string whyUnportable(const clang::FunctionDecl *D) const;

  clang::ASTContext &Context;
  const clang::SourceManager &Sources;
  Program &Prog;

private:
  using Operands = std::vector<const Expr *>;

  /// A qualified name as it stands in the port.
  std::string renamed(const std::string &Name) const;
  void describeRecord(Type &T, const clang::CXXRecordDecl *D);
  bool describeContainer(Type &T, const clang::CXXRecordDecl *D);
  void nameType(Type &T, clang::QualType Written);
  Field *field(const clang::FieldDecl *D);
  unsigned specifierOffset(const clang::FunctionDecl *D) const;

  const Stmt *stmt(const clang::Stmt *S);
  const Stmt *body(const clang::FunctionDecl *D);
  const Stmt *prelude(const clang::Stmt *Init, const clang::Stmt *ConditionVariable);
  void lowerDeclarations(Stmt &Result, const clang::DeclStmt *S);
  void lowerOther(Stmt &Result, const clang::Stmt *S);
  Span statementSpan(const clang::Stmt *S) const;

  const Expr *expr(const clang::Expr *E);
  /// E as a value, and as an lvalue, whichever it is.
  const Expr *value(const clang::Expr *E);
  const Expr *lvalue(const clang::Expr *E);
  Expr *make(Expr::Kind Is, const clang::Expr *From, Operands Of = {});
  /// A node that has no text of its own; it takes the place of Near.
  Expr *derive(Expr::Kind Is, const Type *Ty, const Expr *Near, Operands Of = {});
  Expr *opaque(const clang::Expr *From, std::string What);
  const Expr *load(const Expr *Place);
  const Expr *deref(const Expr *Pointer, const clang::Expr *From);
  Expr *constant(const clang::Expr *E);
  const Expr *macroConstant(const clang::Expr *E);
  const Expr *reference(const clang::DeclRefExpr *E);
  const Expr *member(const clang::MemberExpr *E);
  const Expr *cast(const clang::CastExpr *E);
  const Expr *unary(const clang::UnaryOperator *E);
  const Expr *binary(const clang::BinaryOperator *E);
  const Expr *construct(const clang::CXXConstructExpr *E);
  const Expr *call(const clang::CallExpr *E);
  const Expr *opaqueCall(const clang::Expr *E, const clang::FunctionDecl *Callee);

  /// These return null for a call that they do not know.
  const Expr *libraryCall(const clang::CallExpr *E, const clang::FunctionDecl *Callee);
  const Expr *containerCall(const clang::CallExpr *E, const clang::CXXMethodDecl *Method);
  const Expr *extremeCall(const clang::CallExpr *E, llvm::StringRef Name);
  const Expr *swapCall(const clang::CallExpr *E);
  const Expr *mathCall(const clang::CallExpr *E, llvm::StringRef Name);
  const Expr *hostCall(const clang::CallExpr *E, const clang::FunctionDecl *Callee);

  llvm::DenseMap<void *, Type *> Types;
  llvm::DenseMap<const clang::Decl *, Field *> Fields;
  llvm::DenseMap<const clang::Decl *, Variable *> Variables;
  llvm::DenseMap<const clang::Decl *, Function *> Functions;
  std::deque<const clang::FunctionDecl *> PendingBodies;
  Function *Current = nullptr;
  unsigned ExprDepth = 0;
};

/// Lowers every function of the file, and records its loops and mentions.
void surveyFile(Lowering &Lower);

/// Finds the edits that keep names and calls from changing their meaning under CUDA's headers.
void pinNames(Lowering &Lower);

/// Whether Name is a function of <cmath> or <cstdlib> that the device has too.
bool isMathFunction(llvm::StringRef Name);

} // namespace cuport

#endif
