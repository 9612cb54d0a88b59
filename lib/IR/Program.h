// A source file as plain data: its types, variables, functions and the text they came from.
//
// C++ is reduced to a few forms. Every read of memory is a Load, `p->x` is Member(Deref(p)),
// `v[i]` is Index(Data(v), i), and `this` is a reference parameter. What cuport does not
// understand is Opaque, and may do anything.

#ifndef CUPORT_IR_PROGRAM_H
#define CUPORT_IR_PROGRAM_H

#include "IR/Joined.h"
#include "Support/Diagnostics.h"

#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cuport {

/// An offset past the end of every file.
constexpr unsigned Nowhere = std::numeric_limits<unsigned>::max();

/// Bytes of the file being ported.
struct Span {
  unsigned Begin = Nowhere, End = Nowhere;
  /// Whether the bytes spell the node and nothing else. If not, they are the macro call around it.
  bool Exact = false;
  /// Whether the bytes are a macro's argument, which may be expanded any number of times.
  bool InMacroArgument = false;

  bool inFile() const { return Begin != Nowhere; }
  bool editable() const { return Exact && !InMacroArgument; }
  bool contains(unsigned Offset) const { return Begin <= Offset && Offset < End; }
};

/// Replaces the bytes from Begin to End.
struct Edit {
  unsigned Begin = 0, End = 0;
  std::string Text;
  /// Whether the bytes stay instead, with Text before them and a closing bracket after.
  bool Wraps = false;
  bool operator==(const Edit &) const = default;
};

struct Function;
struct Type;

struct Field {
  std::string Name;
  const Type *Ty = nullptr;
  const Type *Parent = nullptr;
  /// The bytes it may touch. Members of a union and bit-fields claim their whole record.
  uint64_t Offset = 0, Size = 0;
  /// A public member function that only returns it, if there is one.
  const Function *Getter = nullptr;
  bool IsReference = false, IsBitField = false, IsPacked = false, IsPublic = true;
  /// Whether a pointer to this field of some object may exist.
  bool Escapes = false;

  /// Whether a reference can bind to it.
  bool hasAddress() const { return !IsBitField && !IsPacked; }
};

struct Type {
  enum Kind { Void, Bool, Integer, Floating, Complex, Pointer, Array, Record, Container, Other };
  /// The class of the standard library that a pointer or container really is.
  enum Library { None, Vector, String, StdArray, StdSpan, UniquePointer, Iterator };
  Kind Is = Other;
  Library From = None;
  /// How to write it at namespace scope, without `const`. Empty for pointers and arrays.
  std::string Name;
  /// The parameter of the user's template Generic that stands for it, if one does.
  std::string GenericName;
  const void *Generic = nullptr;
  /// The same type without typedefs and qualifiers.
  Type *Bare = nullptr;
  /// What a pointer points at, or an array or container holds.
  const Type *Element = nullptr;
  std::vector<const Field *> Fields;
  /// The types in a tuple, which has no Fields.
  std::vector<const Type *> Parts;
  /// How many of this class and its bases declare each name. Of the library's, only pairs count.
  std::map<std::string, unsigned> Names;
  /// The fields that it has from a private or protected base.
  std::set<const Field *> Sealed;
  uint64_t Size = 0;
  /// The length of an array or std::array; 0 where it is not fixed.
  uint64_t Count = 0;
  /// The offset from which the type can be named at namespace scope.
  unsigned VisibleFrom = 0;
  /// The closing brace of a class to which members can be added.
  unsigned BodyEnd = Nowhere;
  bool Signed = false, Const = false, Volatile = false, IsEnum = false, IsClosure = false;
  /// Whether a copy of its bytes means the same on the device.
  bool Plain = false;
  bool HasDestructor = false;
  /// Whether it is a reverse iterator. In the IR that points at its element, and moves down.
  bool Reversed = false;
  /// Whether it is a record of the user's that is moved field by field.
  bool MovesByFields = false;
  /// Whether it is a vector of plain values, or a record of those and of plain values, which a
  /// thread can copy, move and end.
  bool OwnsVectors = false;
  /// Whether it is a class of the library's, such as a stream or a random engine, whose members
  /// touch only the object and memory of its own.
  bool IsSelfContained = false;
  /// Whether a derived class may keep members in the padding at its end.
  bool LendsPadding = false;
  /// Whether a pointer to this record is cast to point at something else. Set on Bare.
  bool Punned = false;

  /// Whether Name, of a member of the base Owner, may mean something else in this class.
  bool hides(const Type &Owner, const std::string &Name) const {
    const auto Found = Names.find(Name);
    return Owner.Bare != Bare && Found != Names.end() && Found->second > 1;
  }
  bool isIntegral() const { return Is == Bool || Is == Integer; }
  bool isNumber() const { return isIntegral() || Is == Floating; }
  bool isWideUnsigned() const { return Is == Integer && !Signed && Size == 8; }
  bool isForward() const { return Is == Pointer && !Reversed; }
  /// Whether its elements lie inside the object itself.
  bool isInlineArray() const { return Is == Array || (Is == Container && Count != 0); }
  /// Whether it is a vector that owns one block of plain values.
  bool isFlatVector() const {
    return From == Vector && Is == Container && Element->Plain &&
           Bare->Name.find("llocator") == std::string::npos;
  }
  /// Whether it is such a vector, or a record that OwnsVectors and has no other kind.
  bool holdsFlatVectors() const;
  /// Whether it leads to elements that lie elsewhere.
  bool isRow() const { return Is == Pointer || (Is == Container && Count == 0); }
  /// Whether an array of it can go to the device as bytes, of which only plain members are used.
  bool canTravel() const { return Plain || (Is == Record && !IsClosure && !Volatile); }
  /// Whether its destructor runs none of the user's code. It may hold the types Around it again.
  bool endsQuietly(std::set<const Type *> Around = {}) const;
  /// What an array with elements of this type holds in the end: itself, unless it is a row.
  const Type &leaf() const { return isRow() ? Element->leaf() : *this; }
};

struct Expr;
struct Stmt;

struct Variable {
  enum Kind { Local, Parameter, Self, Global, StaticLocal, ThreadLocal };
  Kind Is = Local;
  std::string Name;
  /// For a reference, the type referred to.
  const Type *Ty = nullptr;
  unsigned DeclaredAt = Nowhere;
  /// The offset from which it can be named at namespace scope.
  unsigned VisibleFrom = Nowhere;
  /// Where other files declare it again.
  std::vector<unsigned> Redeclared;
  /// Where the `const` stands that must become `constexpr` for IsConstexpr to hold.
  unsigned ConstAt = Nowhere;
  /// Its value as a literal, if it is a number known at compile time.
  std::string ConstantValue;
  /// For a constant array of integers, the least and the greatest of them.
  std::optional<std::pair<int64_t, int64_t>> ValueRange;
  /// Where its address is taken in a way that is not followed.
  std::vector<unsigned> Escapes;
  /// For a global, its name from the global namespace.
  std::string QualifiedName;
  /// Whether it is in a namespace or class, or is named with `::` anywhere.
  bool IsQualified = false;
  /// The function that declares it.
  const Function *Owner = nullptr;
  /// The class, unless it is a template, of which it is a static member.
  const Type *Class = nullptr;
  /// The statement that declares it.
  const Stmt *Declaration = nullptr;
  /// Whether anything may assign it after its initialisation.
  bool Assigned = false;

  /// Whether a lambda refers to it, and so may read it at any time.
  bool Captured = false;
  /// Whether its type is `auto`, and whether it is a constant that needs no code to initialise.
  bool IsDeduced = false, IsTable = false;
  /// Whether it is a `constexpr` global that is no template, so that a function can copy it.
  bool IsConstexpr = false;
  /// Whether it has no name, and stands for a temporary or for what `new` or `malloc` makes.
  bool IsAllocation = false;
  /// Whether it is in shared or constant memory, where no kernel leaves anything for another.
  bool IsBlockLocal = false;
  bool IsReference = false, HasExternalLinkage = false;

  /// A parameter's place among those of its function.
  size_t position() const;
  bool isAutomatic() const { return Is == Local || Is == Parameter || Is == Self; }
  /// Whether no reference, lambda or pointer stands for it, nor it for anything else.
  bool isUnaliased() const { return !IsReference && !Captured && Escapes.empty(); }
  bool isPlainLocal() const { return isAutomatic() && isUnaliased(); }
};

enum class Op {
  None,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Comma,
  Negate,
  Not,
  Complement,
};

struct Expr {
  enum Kind {
    Integer,   ///< The constant Value; Name is the macro or variable that gives it.
    Literal,   ///< Any other constant, and null. One of 2^63 or more has its Value as a long.
    Var,       ///< An lvalue.
    Member,    ///< An lvalue: (object).
    Index,     ///< An lvalue: (pointer, subscript).
    Deref,     ///< An lvalue: (pointer).
    Temporary, ///< An lvalue that holds (value). Named stands for one that owns vectors.
    Address,   ///< (lvalue)
    Data,      ///< A pointer to the first element of (array or container).
    Size,      ///< (container)
    Load,      ///< (lvalue)
    Cast,      ///< (value)
    Unary,     ///< Operator (value).
    Binary,    ///< Operator (value, value).
    Assign,    ///< (lvalue, value); with an Operator, a compound assignment or `++`.
    Select,    ///< (condition, value, value), or the same with lvalues.
    Aggregate, ///< A record or array made of (values...).
    Call,      ///< Callee (arguments...). A reference parameter takes an lvalue.
    Min,       ///< The first of the least of (values...).
    Max,       ///< The first of the greatest of (values...).
    Swap,      ///< (lvalue, lvalue)
    Math,      ///< The <cmath> function Name of (values...).
    Closure,   ///< A lambda with Bodies: (the lvalue or value of each of Captures).
    Window,    ///< A span of (pointer, count), or of (container, offset[, count]).
    Append,    ///< push_back or emplace_back: (container, values...).
    Resize,    ///< Another member Name that changes a vector's size, or `=`: (vector, values...).
    Within,    ///< Some pointer from (first) up to (last), which with a Value of 1 is included.
    Free,      ///< free or delete[] (pointer); Name says which.
    Fill,      ///< memset (pointer, value, bytes), or memcpy (pointer, pointer, bytes).
    Assert,    ///< (condition)
    Allocate,  ///< A vector of (count[, value]) or of (container). Or a pointer to the new memory
               ///< Named, of (factors...) times Value bytes; Name spells the number of elements.
    HostCall,  ///< The library function Name, which touches none of the user's memory.
    Opaque,    ///< Anything else; Name describes it.
    Thread,    ///< In a kernel, some index or size of its grid.
  };
  Kind Is = Opaque;
  const Type *Ty = nullptr;
  Span Where;
  std::vector<const Expr *> Operands;
  Op Operator = Op::None;
  int64_t Value = 0;
  Variable *Named = nullptr;
  Field *Selected = nullptr;
  const Function *Callee = nullptr;
  std::string Name;
  bool IsLValue = false;
  /// Whether a cast around it, which has no node, may take `const` away from what it points at.
  bool DropsConst = false;
  /// An Assign that yields the old value.
  bool Postfix = false;
  /// For an Opaque node that only hands on the elements of a flat vector: a new object made of
  /// (value), one that takes them from (vector), or the move assignment (vector, vector).
  enum Handover { NoHandover, Made, Moved, MoveAssigned } Hands = NoHandover;
  /// What the device does in its place, where it deals with a value that OwnsVectors. The last
  /// operand is the source, and the first one the target of an assignment.
  enum Ownership {
    NotOwning,
    Holds,
    Copies,
    Takes,
    Returns,
    CopiesInto,
    TakesInto
  } Owns = NotOwning;
  /// An Opaque node that calls the function Name, and whether that is a library's.
  bool IsCall = false, OfLibrary = false;
  /// Whether that is the library's, and touches nothing but its operands. Those are numbers, text
  /// and objects that are self-contained.
  bool KeepsToOperands = false;
  /// Whether that is the user's, is not overloaded, and takes all its arguments as written, by
  /// value.
  bool IsPlainCall = false;
  /// For an Opaque launch of (arguments..., configuration...): the kernel, if it is known, and how
  /// many parts of the configuration are written.
  const Function *Launched = nullptr;
  unsigned Configured = 0;
  /// A HostCall that reads a clock.
  bool ReadsClock = false;
  /// A HostCall of MPI, whose twin in the runtime makes its buffers current.
  bool IsMessage = false;
  /// Whether no argument can be added to a Call; else the defaults that must come before one.
  bool FixedArguments = false;
  std::string Defaults;
  /// An Integer whose Name is a template's parameter; a Closure that captures `this`.
  bool IsTemplateArgument = false, CapturesThis = false;
  /// Whether the device cannot call this member of the library's class that operand 0 is.
  bool NeedsView = false;
  /// Whether the device cannot call it even through a view.
  bool HostOnly = false;
  std::vector<const Function *> Bodies;
  /// For each operand of a Closure, the variable that it initialises; null for a plain capture.
  std::vector<Variable *> Captures;
  /// What to rewrite when this runs on the device.
  std::vector<Edit> DeviceEdits;
  /// The runtime's header that those need, as in `math`; and whether what they call may give up.
  const char *Header = nullptr;
  bool MayFail = false;

  /// Whether it is a new vector, or a record of such, that takes the elements of its last operand.
  bool isMoved() const {
    return Hands == Moved || (Ty->Is == Type::Record && (Owns == Takes || Owns == Returns));
  }
  const Expr &operator[](size_t I) const { return *Operands[I]; }
};

struct Stmt {
  enum Kind {
    Block,
    Declare,  ///< Declared, with Value as its initialiser. `int a, b;` is a Group of two.
    Group,    ///< Statements that share their text and their scope.
    Evaluate, ///< Value.
    If,       ///< Init; Value ? Children[0] : Children[1].
    For,      ///< Init; Value; Step; Children[0]. A range-based one counts, and declares Element.
    While,    ///< Init; Value; Children[0].
    Do,       ///< Children[0]; Value.
    Switch,   ///< Init; Value; Children[0].
    Case,     ///< Children[0].
    Break,
    Continue,
    Return, ///< Value, if any.
    Other,  ///< Name describes it; Children are the statements inside.
  };
  Kind Is = Other;
  /// With the closing semicolon.
  Span Where;
  /// A loop from its keyword to its closing parenthesis.
  Span Header;
  std::vector<const Stmt *> Children;
  const Stmt *Init = nullptr, *Element = nullptr;
  /// What a range-based loop runs over.
  const Expr *Range = nullptr;
  const Expr *Value = nullptr, *Step = nullptr;
  Variable *Declared = nullptr;
  std::string Name;
  bool IsLoop = false;
  /// Whether it is written as a loop over `std::views::iota`.
  bool OverIota = false;
  /// Whether OpenMP's threads share this loop, unless it is ported.
  bool IsOpenMP = false;
  /// Whether it is a branch that always ends in a throw, or in a call like exit.
  bool Fails = false;
  /// Whether it only counts as one: it prints a warning, which the host survives.
  bool Warns = false;

  /// Whether it is a loop of one iteration that cuport has put around the statements of its text.
  bool isImplied() const { return IsLoop && Header.inFile() && Header.Begin == Header.End; }
  const Stmt &body() const { return *Children.front(); }
};

struct TemplateParameter {
  /// As in `typename T`, and the name alone.
  std::string Declaration, Name;
  /// What it stands for here; empty if that is more than a name or a number.
  std::string Argument;
  /// For a container of the library's, its `value_type`.
  std::string Element;
  const void *Template = nullptr;
  /// Whether a kernel can take the argument: nvcc refuses local and private types.
  bool Passable = true;
};

/// An instantiation of a template is a function of its own, with the template's text.
struct Function {
  std::string Name, QualifiedName;
  /// Those of its class first.
  std::vector<TemplateParameter> TemplateParameters;
  /// The class of which it is a member, and for a lambda, the function around it.
  const Type *Class = nullptr;
  const Function *Enclosing = nullptr;
  /// For a friend or static member that is defined inside its class: that class. A kernel stands
  /// before it, and takes it as the first of the TemplateParameters.
  const Type *Home = nullptr;
  /// The namespaces that its qualified name enters, outermost first.
  std::vector<std::string> Namespaces;
  /// For a member defined outside its class, the qualifier as written: `Grid::`.
  std::string Qualifier;
  /// A member function's object comes first.
  std::vector<Variable *> Parameters;
  /// Null when it is not in this translation unit.
  const Stmt *Body = nullptr;
  /// Its calls, once `findCalls` has run.
  std::vector<const Expr *> Calls;
  /// Where `__host__ __device__` goes in each declaration; Nowhere for one that cannot be edited.
  std::vector<unsigned> Declarations;
  /// The closing bracket of the parameters in each declaration, in the order of the text.
  std::vector<unsigned> ParameterEnds;
  /// The start of the declaration at namespace scope that holds the definition.
  unsigned TopLevelBegin = Nowhere;
  /// Why its loops cannot become launches ("a template"), if they cannot.
  std::string Unportable;
  bool ReturnsReference = false, IsConstructor = false, IsMain = false;
  /// Whether device code can call it as it stands.
  bool RunsOnDevice = false;
  /// Whether it has a label or a `try`, so that control flow does not follow the nesting.
  bool Unstructured = false;
  bool IsInstantiation = false, IsExternal = false, IsLambda = false;
  /// Whether a call may change anything but the function's own locals.
  bool Changes = false;
  /// Whether it may change anything but those, and what its non-const references name.
  bool ChangesOthers = false;

  /// Whether its signature must stay: it is overloaded, or used other than by calling it.
  bool FixedSignature = false;

  const Function &outermost() const { return Enclosing ? Enclosing->outermost() : *this; }
};

/// A name in the text. Unlike expressions, mentions include types and unevaluated operands.
struct Mention {
  unsigned Offset = 0;
  std::string Name;
  /// Null for anything but a variable.
  const Variable *Var = nullptr;
  unsigned DeclaredAt = Nowhere;
  /// The offset from which the name means the same at namespace scope.
  unsigned VisibleFrom = 0;
  /// Whether it stands in a type, a `sizeof` or a constant expression.
  bool CompileTime = false;
  /// Whether it names a member of a class, which that class's own functions can do.
  bool IsMember = false;
  /// Whether it is a variable in the text of a template, which an instantiation may discard.
  bool Dependent = false;
  /// The function that it stands in; null for a macro, or in the text of a template.
  const Function *In = nullptr;
  /// For a local type alias, its declaration.
  Span Alias = {};
  /// The `sizeof` of an expression that it stands in, and that expression's type.
  Span SizeOf = {};
  const Type *Measured = nullptr;
};

/// A loop or a call of a standard algorithm, wherever it stands.
struct LoopSite {
  unsigned Offset = 0;
  std::string Function;
  /// The algorithm's name; empty for a loop.
  std::string Algorithm;
  /// The kind of place ("a lambda"), if loops there are not ported.
  std::string Unportable;
};

struct Directive {
  unsigned Offset = 0;
  std::string Name;
};

/// A `#pragma` that says how the loop after it may run.
struct Pragma {
  enum Kind { Parallel, Exclusive, Host, Flatten, Child, Hint, Unknown };
  Kind Is = Unknown;
  /// Its lines.
  Span Where;
  std::string Text;
  /// Where the next code starts.
  unsigned Target = Nowhere;
  /// The variables of OpenMP's clauses of these names.
  std::vector<std::string> Private, FirstPrivate;
};

/// What the text needs in order to keep its meaning as CUDA, and in another place.
struct TextFacts {
  /// Whether it is C, read as C++.
  bool IsC = false;
  std::vector<Mention> Mentions;
  std::vector<Directive> Directives;
  /// The using-declarations, using-directives and namespace aliases inside functions.
  struct LocalUsing {
    Span Where;
    /// What a using-declaration names.
    std::string Name;
  };
  std::vector<LocalUsing> LocalUsings;
  /// The definitions of local types that can stand before their function, where a kernel can name
  /// them.
  struct LocalType {
    std::string Name;
    Span Where;
    unsigned Before;
  };
  std::vector<LocalType> LocalTypes;
  /// The tokens that a macro turns into text or pastes, and which no edit may change.
  std::set<unsigned> Quoted;
  /// Where `__LINE__` is expanded.
  std::vector<unsigned> LineUses;
  /// Every identifier in the file, and every name that the user's headers declare or define.
  std::set<std::string, std::less<>> Identifiers;
  std::set<std::string, std::less<>> UserMacros;
  /// Edits that keep CUDA's headers from capturing the user's names and calls.
  std::vector<Edit> Pins;
  /// The global names that those edits change, and what they become.
  std::map<std::string, std::string> Renamed;
  /// Edits that replace std::complex, and what is at fault if one of them cannot be made.
  std::vector<Edit> ComplexEdits;
  std::optional<Diagnostic> FixedComplex;
  /// The text of the program's InBytes.
  std::optional<std::string> TextInBytes;
  std::vector<Pragma> Pragmas;
  /// Where `_Pragma` stands, or a macro that holds it.
  std::vector<unsigned> PragmaOperators;
  /// Set when one of the pins cannot be made.
  std::optional<Diagnostic> Unpinnable;
  /// Where the runtime's header can be included.
  unsigned IncludeOffset = 0;
};

/// Text that is copied from the offset Origin, or else written for what stands there.
struct Piece {
  std::string Text;
  unsigned Origin = 0;
  bool IsCopy = false;
};

/// A statement written out again with a loop in it, in place of a call that hides the loop.
struct Respelling {
  Span Original;
  std::vector<Piece> Pieces;
  /// Where it is in the respelled text.
  Span Where = {};
  /// Whether it is only the start of a loop, out of whose first clause assignments have moved.
  bool Hoists = false;
};

struct Program {
  std::string Path, Text;
  std::deque<Type> Types;
  std::deque<Field> Fields;
  std::deque<Variable> Variables;
  std::deque<Expr> Exprs;
  std::deque<Stmt> Stmts;
  std::deque<Function> Functions;
  std::vector<LoopSite> Loops;
  TextFacts Facts;
  /// Whether the file is CUDA already, and whether its kernels launch kernels.
  bool IsCuda = false, LaunchesChildren = false;
  /// What is wrong with the launches that those kernels make.
  std::vector<Note> LaunchFaults;
  /// Whether it uses a function of the user's that it does not define.
  bool LacksBodies = false;
  bool ReadsErrno = false, StrictAliasing = true;
  /// In the order of the text. With an Original, Text is that program's with these applied.
  std::vector<Respelling> Respellings;
  std::unique_ptr<Program> Original;
  /// The same file with bytes for the bits of its vectors, if that means the same.
  std::unique_ptr<Program> InBytes;

  /// Whether this file is the whole program.
  bool Closed = false;
  /// Null unless Text is several files.
  const Joined *Parts = nullptr;

  std::string_view text(unsigned Begin, unsigned End) const {
    return std::string_view(Text).substr(Begin, End - Begin);
  }
  std::string_view text(const Span &S) const { return S.inFile() ? text(S.Begin, S.End) : ""; }
  /// The text on one line, for a message.
  std::string quote(const Span &S) const;
  unsigned lineOf(unsigned Offset) const;
  unsigned lineStart(unsigned Offset) const;
  /// The line and column, in the user's file, of what is at Offset.
  std::pair<unsigned, unsigned> sourcePosition(unsigned Offset) const;
  /// The index in Parts of the file that holds Offset; 0 if there is only one.
  unsigned fileAt(unsigned Offset) const;
  const std::string &pathAt(unsigned Offset) const;
  bool inHeader(unsigned Offset) const { return Parts && Parts->Files[fileAt(Offset)].IsHeader; }
  /// Whether the code at At has what stands at From in its file, or in one that it has included.
  bool reaches(unsigned At, unsigned From) const;
  /// Whether that also comes before it.
  bool sees(unsigned At, unsigned From) const { return From <= At && reaches(At, From); }
  /// Whether F can name V, in a parameter list at Offset or in its body.
  bool canName(const Variable &V, const Function &F, unsigned Offset) const;
  /// Finds the lines and segments of Text.
  void indexLines();

private:
  size_t segmentAt(unsigned Offset) const;

  std::vector<unsigned> LineStarts, SegmentStarts;
};

/// Spells a declaration of Name, or the type alone if Name is empty. Given the function that it is
/// for, it uses that function's template parameters.
std::string declare(const Type &T, const std::string &Name, const Function *In = nullptr);

} // namespace cuport

#endif
