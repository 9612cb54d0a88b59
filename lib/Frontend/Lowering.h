// Turns Clang's AST into the IR. LowerType.cpp has types, LowerDecl.cpp declarations, LowerStmt.cpp
// statements, LowerRangeLoop.cpp range-based loops, LowerExpr.cpp expressions, LowerCall.cpp calls
// and lambdas, LowerContainer.cpp the standard library's classes, LowerParts.cpp its pairs, tuples
// and optionals, LowerText.cpp its strings, LowerLibrary.cpp its functions, LowerRange.cpp its
// algorithms, LowerMemory.cpp what allocates, LowerContained.cpp the calls on streams and the like,
// LowerOwners.cpp the values that own vectors and LowerCuda.cpp what CUDA adds.

#ifndef CUPORT_FRONTEND_LOWERING_H
#define CUPORT_FRONTEND_LOWERING_H

#include "Frontend/ClangAST.h"
#include "IR/Program.h"

namespace cuport {

/// Whether F has a body that the linker cannot replace by another.
inline bool hasFinalBody(const clang::FunctionDecl &F) { return F.hasBody() && !F.isWeak(); }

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
  /// With the semicolon.
  Span statementSpan(const clang::Stmt *S) const;
  /// The offset from which D can be named at namespace scope.
  unsigned visibleFrom(const clang::Decl *D) const;
  bool isLibrary(const clang::Decl *D) const;
  /// Why the loops of D cannot become launches; empty if they can.
  std::string whyUnportable(const clang::FunctionDecl *D) const;

  clang::ASTContext &Context;
  const clang::SourceManager &Sources;
  Program &Prog;
  /// The local types that can move, with the offset that they would move to.
  llvm::DenseMap<const clang::Decl *, unsigned> Movable;

private:
  using Operands = std::vector<const Expr *>;

  /// A qualified name as it stands in the port.
  std::string renamed(const std::string &Name) const;
  void describeRecord(Type &T, const clang::CXXRecordDecl *D);

  bool describeLibraryType(Type &T, const clang::CXXRecordDecl *D, clang::QualType Written);
  void nameType(Type &T, clang::QualType Written);
  void describeScope(Function &F, const clang::FunctionDecl *D);
  void addTemplateParameters(Function &F, const clang::TemplateDecl *Template,
                             const clang::TemplateArgumentList &Arguments);
  const Function *getterOf(const clang::FieldDecl *D);
  Field *field(const clang::FieldDecl *D);
  unsigned specifierOffset(const clang::FunctionDecl *D) const;

  const Stmt *stmt(const clang::Stmt *S);
  const Stmt *body(const clang::FunctionDecl *D);
  const Stmt *prelude(const clang::Stmt *Init, const clang::Stmt *ConditionVariable);
  void lowerDeclarations(Stmt &Result, const clang::DeclStmt *S);
  const Stmt *declaration(Variable *V, const Expr *Value, const Span &Where);
  const Stmt *bindings(const clang::DecompositionDecl *D, const Span &Where);
  /// These return false if the range is of another kind.
  bool lowerRangeLoop(Stmt &Result, const clang::CXXForRangeStmt *S);
  bool lowerListLoop(Stmt &Result, const clang::CXXForRangeStmt *S);
  bool lowerIotaLoop(Stmt &Result, const clang::CXXForRangeStmt *S);
  /// Makes Result a loop in which Counter goes from First up to End.
  void countUp(Stmt &Result, const clang::CXXForRangeStmt *S, Variable *Counter, const Expr *First,
               const Expr *End);
  Variable *indexFor(const clang::CXXForRangeStmt *S);
  const Stmt *elementOfLoop(const clang::CXXForRangeStmt *S, const Expr *Value);
  const Stmt *branch(const clang::Stmt *S);

  void lowerOther(Stmt &Result, const clang::Stmt *S);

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
  /// Null unless E is one of the forms that CUDA adds.
  const Expr *cudaExpr(const clang::Expr *E);
  const Expr *macroConstant(const clang::Expr *E);
  const Expr *reference(const clang::DeclRefExpr *E);
  const Expr *member(const clang::MemberExpr *E);
  const Expr *cast(const clang::CastExpr *E);
  /// The std::array that is the base of Whole.
  const Expr *arrayBase(const Expr *Whole, const Type &Base);
  const Expr *unary(const clang::UnaryOperator *E);
  const Expr *binary(const clang::BinaryOperator *E);
  const Expr *closure(const clang::LambdaExpr *E);
  const Expr *self(const clang::CXXThisExpr *E);
  /// The first element of Container, and how many it has.
  Expr *dataOf(const Expr *Container);
  Expr *sizeOf(const Expr *Container);
  const Expr *construct(const clang::CXXConstructExpr *E);
  const Expr *call(const clang::CallExpr *E);
  Expr *opaqueCall(const clang::Expr *E, const clang::FunctionDecl *Callee);

  bool isSelfContained(clang::QualType T) const;
  /// Whether the program gives a stream a buffer that may run its code, or be one of its arrays.
  bool hasOwnStreamBuffers() const;
  /// Empty unless the call keeps to its operands.
  std::optional<Operands> containedOperands(const clang::Expr *E,
                                            const clang::FunctionDecl *Callee);
  /// These return null for a call that they do not know.
  const Expr *libraryCall(const clang::CallExpr *E, const clang::FunctionDecl *Callee);
  const Expr *containerCall(const clang::CallExpr *E, const clang::CXXMethodDecl *Method);
  const Expr *pointerCall(const clang::CallExpr *E, const std::string &Name);
  const Expr *reversedCall(const clang::CallExpr *E, const std::string &Name);
  const Expr *edgeCall(const clang::CallExpr *E, llvm::StringRef Name);
  const Expr *exchangeCall(const clang::CallExpr *E);
  const Expr *twinCall(const clang::CallExpr *E, const std::string &Twin, const char *Header);
  /// A function of <cctype>. Only the truth of a test's result is known.
  const Expr *characterCall(const clang::Expr *E, bool IsTested);
  /// What fills or compares a std::array.
  const Expr *arrayCall(const clang::CallExpr *E, const std::string &Name);
  const Expr *splitCall(const clang::CallExpr *E, llvm::StringRef Name);
  const Expr *textComparison(const clang::Expr *E, const clang::Expr *Left,
                             const clang::Expr *Right);
  const Expr *textView(const clang::CallExpr *E);
  const Expr *textOfLiteral(const clang::CXXConstructExpr *E);
  const Expr *textSearch(const clang::CXXMemberCallExpr *E);
  const Expr *textPart(const clang::CXXMemberCallExpr *E);

  const Expr *anyCharacter(const clang::Expr *Holder);
  const Expr *complexCall(const clang::CallExpr *E, const std::string &Name);
  const Expr *functorCall(const clang::CallExpr *E, const clang::CXXMethodDecl *Method);
  const Expr *stepCall(const clang::CallExpr *E, llvm::StringRef Name);
  const Expr *memoryCall(const clang::CallExpr *E, llvm::StringRef Name);
  const Expr *libraryConstruct(const clang::CXXConstructExpr *E);
  const Expr *partsCall(const clang::CallExpr *E, const clang::FunctionDecl *Callee);
  /// Null unless both sides are pairs or tuples of numbers.
  const Expr *partsComparison(const clang::Expr *E, const clang::Expr *Left,
                              const clang::Expr *Right);
  const Expr *optionalCall(const clang::CallExpr *E, const std::string &Name);
  const Expr *tieAssignment(const clang::CallExpr *Tie, const clang::Expr *Source);
  /// A value of E's type, which has parts, made from Arguments.
  const Expr *fromParts(const clang::Expr *E, llvm::ArrayRef<const clang::Expr *> Arguments);
  /// One of the parts of Whole. The one after an optional's value says whether it has one.
  Expr *part(const Expr *Whole, clang::QualType Written, unsigned Index, const Expr *Near);
  const Expr *allocation(const clang::Expr *E);
  const Expr *deallocation(const clang::Expr *E);
  /// Adds the arguments that say what a vector is to hold. False if they are of an unknown form.
  bool addContents(Expr &To, llvm::ArrayRef<const clang::Expr *> Arguments, clang::QualType Vector);
  Expr *vectorConstruct(const clang::CXXConstructExpr *E);
  Expr *vectorTemporary(const clang::Expr *E);
  /// Gives a vector that is no variable the edits that let the device make it.
  void makeVector(Expr &Made, const clang::CXXConstructExpr *E);
  /// What declares D as a reference, up to its name; empty if the others in S have other types.
  static std::string referenceHead(const clang::DeclStmt *S, const clang::VarDecl *D);
  /// These leave a value that owns no vectors as it is.
  void ownConstruction(Expr &Made, const clang::CXXConstructExpr *E);
  void ownAssignment(Expr &Made, const clang::CallExpr *E);
  void ownTemporary(Expr &Held, const clang::MaterializeTemporaryExpr *E);
  const Expr *ownVariable(const clang::DeclStmt *S, const clang::VarDecl *D);
  Variable *temporaryFor(const Expr &Value);
  const Expr *resizeCall(const clang::CallExpr *E, const Expr *Vector, const std::string &Name);
  /// The initialiser of a vector that S declares, with the edits that let the device make it.
  const Expr *localVector(const clang::DeclStmt *S, const clang::VarDecl *D);
  const Expr *within(const Expr *First, const Expr *Last, bool WithLast);
  const Expr *then(const Expr *First, const Expr *Second);
  /// Null if what Less calls, or else `<`, is not known.
  const Expr *comparison(const clang::Expr *Less, clang::QualType Element, const Expr *Left,
                         const Expr *Right);
  /// A call that the library makes.
  Expr *callBack(const clang::FunctionDecl *Callee, const Expr *Near, const Operands &Arguments);
  /// Adds the calls of the constructors that may make an element from that many arguments.
  void addConstruction(Expr &To, clang::QualType Element, unsigned Arguments);
  std::string vectorName(const clang::TypeLoc &Written, const Type &T);
  const Expr *rangeCall(const clang::CallExpr *E, llvm::StringRef Name, bool OfContainer = false);
  const Expr *extremeOfRecords(const clang::CallExpr *E, llvm::StringRef Name);

  /// An argument that the library takes by reference, and only reads. Null if the device cannot.
  const Expr *boundValue(const clang::Expr *Argument);
  const Expr *extremeCall(const clang::CallExpr *E, llvm::StringRef Name);
  const Expr *swapCall(const clang::CallExpr *E);
  const Expr *mathCall(const clang::CallExpr *E, llvm::StringRef Name);
  const Expr *clockCall(const clang::Expr *E, const clang::FunctionDecl *Callee,
                        llvm::ArrayRef<const clang::Expr *> Arguments);
  const Expr *hostCall(const clang::CallExpr *E, const clang::FunctionDecl *Callee);

  const Expr *systemCall(const clang::CallExpr *E, const clang::FunctionDecl *Callee);

  llvm::DenseMap<void *, Type *> Types;
  llvm::DenseMap<const clang::Decl *, Field *> Fields;
  llvm::DenseMap<std::pair<const Type *, unsigned>, Field *> UnnamedParts;
  llvm::DenseMap<const clang::Decl *, Variable *> Variables;
  llvm::DenseMap<const clang::Decl *, Function *> Functions;
  std::deque<const clang::FunctionDecl *> PendingBodies;
  std::deque<const clang::FieldDecl *> PendingGetters;
  /// What stands for the hidden variable of a range-based loop.
  llvm::DenseMap<const clang::Decl *, const Expr *> Substitutes;

  Function *Current = nullptr;
  /// The last statement of that function, which must return a value or else fail.
  const clang::Stmt *LastResort = nullptr;
  /// The initialiser of a member that is being lowered.
  const clang::CXXCtorInitializer *Initialising = nullptr;
  unsigned ExprDepth = 0;
  mutable std::optional<bool> OwnStreamBuffers;
};

/// Lowers every function of the file, and records its loops and mentions.
void surveyFile(Lowering &Lower);

/// Finds the edits that keep names and calls from changing their meaning under CUDA's headers.
void pinNames(Lowering &Lower);

/// Finds the local types that can move out of their functions.
void findLocalTypes(Lowering &Lower);

/// Finds the edits that replace std::complex with the runtime's, which the device can use.
void retypeComplex(Lowering &Lower);
/// The text with each std::vector<bool> as a std::vector<char>, if it has any and that means the
/// same.
std::optional<std::string> retypeBits(Lowering &Lower);

/// Whether D is a kernel, or is declared for the device.
bool isDeviceCode(const clang::FunctionDecl *D);
/// What identifies the template that D is, or is made from.
const void *templateOf(const clang::Decl *D);

/// The object of a call of a member or of an operator.
const clang::Expr *objectOf(const clang::CallExpr *E);
/// The arguments that are written out.
std::vector<const clang::Expr *> writtenArguments(llvm::ArrayRef<const clang::Expr *> All);
/// The first argument of the library's class template that T is.
clang::QualType elementOf(clang::QualType T);
/// What a pair, a tuple or an optional holds; nothing for any other type.
std::vector<clang::QualType> partsOf(clang::QualType T);

Op operatorOf(clang::BinaryOperatorKind Kind);

/// Whether Name is a function of <complex>.
bool isComplexFunction(llvm::StringRef Name);

/// Whether Name is a function of <cmath> or <cstdlib> that the device has too.
bool isMathFunction(llvm::StringRef Name);

} // namespace cuport

#endif
