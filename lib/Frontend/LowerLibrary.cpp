// Lowers the calls of the standard library that cuport knows. This is the allow-list for device
// code: nvcc accepts some other calls and silently drops them.

#include "Frontend/Lowering.h"

#include "IR/Walk.h"
#include "llvm/ADT/StringSet.h"

namespace cuport {
namespace {

/// Whether swapping two values of type T leaves the arrays that they own where they are.
bool movesNoElements(const Type &T) {
  return T.Plain || T.Is == Type::Pointer || T.From == Type::Vector || T.From == Type::StdSpan ||
         (T.Is == Type::Record && T.MovesByFields && llvm::all_of(T.Fields, [](const Field *F) {
            return !F->IsReference && !F->Ty->isInlineArray() && movesNoElements(*F->Ty);
          }));
}

} // namespace

bool isMathFunction(llvm::StringRef Name) {
  static const llvm::StringSet<> Names = {
      "abs",    "labs",   "llabs",   "acos",      "acosh",     "asin",     "asinh",     "atan",
      "atan2",  "atanh",  "cbrt",    "ceil",      "copysign",  "cos",      "cosh",      "erf",
      "erfc",   "exp",    "exp2",    "expm1",     "fabs",      "fdim",     "floor",     "fma",
      "fmax",   "fmin",   "fmod",    "hypot",     "ilogb",     "isfinite", "isinf",     "isnan",
      "ldexp",  "lgamma", "llrint",  "llround",   "log",       "log10",    "log1p",     "log2",
      "logb",   "lrint",  "lround",  "nearbyint", "nextafter", "pow",      "remainder", "rint",
      "round",  "scalbn", "signbit", "sin",       "sinh",      "sqrt",     "tan",       "tanh",
      "tgamma", "trunc"};
  return Names.contains(Name) || (Name.ends_with("f") && Names.contains(Name.drop_back()));
}

const Expr *Lowering::boundValue(const clang::Expr *Argument) {
  const Expr *Place = expr(Argument), *Value = load(Place);
  if (Place->Is != Expr::Var || Place->Named->isAutomatic() || Value->Is == Expr::Load ||
      !Value->Ty->isNumber())
    return Value;
  if (!Place->Where.editable())
    return nullptr;
  // Device code may use a constant's value, but not bind a reference to it.
  const std::string &Name = Value->Ty->Name;
  Expr *Copy = derive(Expr::Cast, Value->Ty, Value, {Value});
  Copy->DeviceEdits = {{Place->Where.Begin, Place->Where.End,
                        (Name.find(' ') == std::string::npos ? Name : "(" + Name + ")") + "(" +
                            std::string(Prog.text(Place->Where)) + ")"}};
  return Copy;
}

const Expr *Lowering::extremeCall(const clang::CallExpr *E, llvm::StringRef Name) {
  if (!E->getType()->isArithmeticType())
    return extremeOfRecords(E, Name);
  std::vector<const clang::Expr *> Arguments(E->arg_begin(), E->arg_end());
  if (const auto *List =
          llvm::dyn_cast<clang::CXXStdInitializerListExpr>(Arguments[0]->IgnoreImplicit());
      List && Arguments.size() == 1) {
    const auto *Items = llvm::cast<clang::InitListExpr>(List->getSubExpr()->IgnoreImplicit());
    Arguments.assign(Items->inits().begin(), Items->inits().end());
  } else if (Arguments.size() != (Name == "clamp" ? 3 : 2) || !E->isGLValue()) {
    return nullptr;
  }
  Expr *Result = make(Name == "max" ? Expr::Max : Expr::Min, E);
  Result->IsLValue = false;
  for (const clang::Expr *Argument : Arguments) {
    Result->Operands.push_back(boundValue(Argument));
    if (!Result->Operands.back())
      return nullptr;
  }
  if (Name == "clamp") {
    Expr *Raised =
        derive(Expr::Max, Result->Ty, Result, {Result->Operands[0], Result->Operands[1]});
    Raised->Where.Exact = false;
    Result->Operands = {Raised, Result->Operands[2]};
  }
  return E->isGLValue() ? derive(Expr::Temporary, Result->Ty, Result, {Result}) : Result;
}

const Expr *Lowering::swapCall(const clang::CallExpr *E) {
  const Type *T = type(E->getArg(0)->getType());
  if (T->isInlineArray() ? T->From == Type::None || !T->Plain : !movesNoElements(*T))
    return nullptr;
  Expr *Result = make(Expr::Swap, E, {lvalue(E->getArg(0)), lvalue(E->getArg(1))});
  if (Context.getLangOpts().CPlusPlus20 && T->From != Type::Vector &&
      E->getArg(0)->getType()->isLiteralType(Context))
    return Result;
  // Device code can call std::swap only where that is constexpr.
  const Span Name = span(E->getCallee()->getSourceRange());
  Result->HostOnly = !Name.editable();
  Result->DeviceEdits = {{Name.Begin, Name.End, "cuport::swap"}};
  return Result;
}

const Expr *Lowering::mathCall(const clang::CallExpr *E, llvm::StringRef Name) {
  const Span Called = span(E->getCallee()->getSourceRange());
  const bool HasTwin =
      (Name == "hypot" && E->getNumArgs() == 3) ||
      llvm::is_contained({"gcd", "lcm", "popcount", "countl_zero", "countr_zero", "countl_one",
                          "countr_one", "bit_width", "has_single_bit"},
                         Name);
  const auto *Named = llvm::dyn_cast<clang::DeclRefExpr>(E->getCallee()->IgnoreParenImpCasts());
  const bool Respells = Called.editable() && Named && !Named->hasExplicitTemplateArgs();
  if ((HasTwin && !Respells) || llvm::any_of(E->arguments(), [&](const clang::Expr *A) {
        return !type(A->getType())->isNumber() || (HasTwin && type(A->getType())->Size > 8);
      }))
    return nullptr;
  Expr *Result = make(Expr::Math, E);
  Result->Name = Name;
  if (HasTwin) {
    Result->DeviceEdits = {{Called.Begin, Called.End, "cuport::" + Name.str()}};
    Result->Header = "math";
  }
  for (const clang::Expr *Argument : E->arguments())
    Result->Operands.push_back(value(Argument));
  return Result;
}

/// A call of one integer, which the device makes as Twin from the runtime's Header.
const Expr *Lowering::twinCall(const clang::CallExpr *E, const std::string &Twin,
                               const char *Header) {
  const Span Called = span(E->getCallee()->getSourceRange());
  if (!Called.editable())
    return nullptr;
  Expr *Result = make(Expr::Math, E, {value(E->getArg(0))});
  Result->Name = Twin;
  Result->DeviceEdits = {{Called.Begin, Called.End, "cuport::" + Twin}};
  Result->Header = Header;
  return Result;
}

const Expr *Lowering::characterCall(const clang::Expr *E, bool IsTested) {
  const auto *Call = llvm::dyn_cast<clang::CallExpr>(E->IgnoreParens());
  const clang::FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee || !isLibrary(Callee) || !Callee->isExternC() ||
      Prog.Facts.Identifiers.contains("setlocale") || Prog.Facts.Identifiers.contains("locale"))
    return nullptr;
  const std::string Name = Callee->getNameAsString();
  const bool Fits = IsTested ? llvm::is_contained({"isalpha", "isdigit", "isalnum", "isspace",
                                                   "isupper", "islower", "ispunct"},
                                                  Name)
                             : Name == "toupper" || Name == "tolower";
  return Fits ? twinCall(Call, Name, "characters") : nullptr;
}

/// modf and frexp, which return one part of a number and store the other.
const Expr *Lowering::splitCall(const clang::CallExpr *E, llvm::StringRef Name) {
  const Expr *Target = deref(value(E->getArg(1)), E->getArg(1));
  Expr *Part = derive(Expr::Math, Target->Ty, Target, {value(E->getArg(0))});
  Part->Name = Name;
  Part->Where.Exact = false;
  return then(derive(Expr::Assign, Target->Ty, Part, {Target, Part}),
              derive(Expr::Literal, type(E->getType()), Part));
}

/// `std::exchange` of a number, which reads its target and then assigns to it.
const Expr *Lowering::exchangeCall(const clang::CallExpr *E) {
  const Expr *Target = lvalue(E->getArg(0)), *Value = value(E->getArg(1));
  if (!isPure(*Target) || !isPure(*Value))
    return nullptr;
  Expr *Old = derive(Expr::Load, Target->Ty, Target, {Target}),
       *Store = derive(Expr::Assign, Target->Ty, Target,
                       {Target, derive(Expr::Cast, Target->Ty, Value, {Value})});
  Old->Where.Exact = Store->Where.Exact = false;
  Expr *Result = make(Expr::Math, E, {Old, Store});
  Result->Name = "exchange";
  const Span Name = span(E->getCallee()->getSourceRange());
  Result->HostOnly = !Name.editable();
  Result->DeviceEdits = {{Name.Begin, Name.End, "cuport::exchange"}};
  return Result;
}

/// `std::begin` and its like. In a kernel a C array may be only a pointer, so they are written out.
const Expr *Lowering::edgeCall(const clang::CallExpr *E, llvm::StringRef Name) {
  const Expr *Whole = lvalue(E->getArg(0));
  const bool IsArray = Whole->Ty->Is == Type::Array;
  Expr *Data = dataOf(Whole),
       *Size = IsArray ? derive(Expr::Integer, type(Context.LongTy), Whole) : sizeOf(Whole);
  Size->Value = IsArray ? static_cast<int64_t>(Whole->Ty->Count) : 0;
  Expr *Result = Name.ends_with("end")    ? make(Expr::Binary, E, {Data, Size})
                 : Name.ends_with("size") ? Size
                                          : Data;
  Result->Operator = Name.ends_with("end") ? Op::Add : Op::None;
  Result->Where = span(E->getSourceRange());
  Result->Ty = type(E->getType());
  if (!IsArray)
    return Result;
  const Span &Where = Result->Where;
  const std::string Count = std::to_string(Whole->Ty->Count);
  Result->HostOnly = !Where.editable() || !Whole->Where.editable() || !isPure(*Whole) ||
                     (Current->outermost().IsInstantiation && Name != "begin");
  if (Name.ends_with("size"))
    Result->DeviceEdits = {{Where.Begin, Where.End, Count + (Name == "size" ? "UL" : "L")}};
  else
    Result->DeviceEdits = {
        {Where.Begin, Whole->Where.Begin, "("},
        {Whole->Where.End, Where.End, " + " + (Name.ends_with("end") ? Count : "0") + ")"}};
  return Result;
}

/// `std::next`, `prev` and `advance`.
const Expr *Lowering::stepCall(const clang::CallExpr *E, llvm::StringRef Name) {
  const bool Assigns = Name == "advance";
  const Expr *From = Assigns ? lvalue(E->getArg(0)) : value(E->getArg(0));
  Expr *One = derive(Expr::Integer, type(Context.LongTy), From);
  One->Value = 1;
  One->Where.Exact = false;
  Expr *Result = make(Assigns ? Expr::Assign : Expr::Binary, E,
                      {From, E->getArg(1)->isDefaultArgument() ? One : value(E->getArg(1))});
  Result->Ty = From->Ty;
  Result->Operator = Name == "prev" ? Op::Subtract : Op::Add;
  return Result;
}

/// memcpy and memset, on the pointers as they were before they became `void *`.
const Expr *Lowering::memoryCall(const clang::CallExpr *E, llvm::StringRef Name) {
  Expr *Result = make(Expr::Fill, E);
  Result->Name = Name;
  for (const clang::Expr *Argument : E->arguments()) {
    const auto *Cast = llvm::dyn_cast<clang::ImplicitCastExpr>(Argument);
    Result->Operands.push_back(
        value(Cast && Cast->getCastKind() == clang::CK_BitCast ? Cast->getSubExpr() : Argument));
  }
  // Copying from a number only reads it.
  if (const Expr &From = (*Result)[1]; From.Is == Expr::Address && From[0].Is == Expr::Var &&
                                       From[0].Ty->isNumber() && From[0].Named->isAutomatic() &&
                                       !From[0].Named->IsReference)
    Result->Operands[1] = derive(Expr::Address, From.Ty, &From,
                                 {derive(Expr::Temporary, From[0].Ty, &From,
                                         {derive(Expr::Load, From[0].Ty, &From[0], {&From[0]})})});
  return Result;
}

const Expr *Lowering::libraryCall(const clang::CallExpr *E, const clang::FunctionDecl *Callee) {
  const std::string Name = Callee->getNameAsString();
  if (const Expr *Output = hostCall(E, Callee))
    return Output;
  if (const Expr *Time = clockCall(E, Callee, {E->getArgs(), E->getNumArgs()}))
    return Time;
  if (const auto *Object = Name == "operator()" && llvm::isa<clang::CXXOperatorCallExpr>(E)
                               ? llvm::dyn_cast<clang::DeclRefExpr>(E->getArg(0)->IgnoreImpCasts())
                               : nullptr;
      Object &&
      llvm::StringRef(Object->getDecl()->getQualifiedNameAsString()).starts_with("std::ranges::"))
    return rangeCall(E, Object->getDecl()->getName(), /*OfContainer=*/true);
  const auto *MemberCall = llvm::dyn_cast<clang::CXXMemberCallExpr>(E);
  const Type *First = MemberCall        ? type(MemberCall->getObjectType())
                      : E->getNumArgs() ? type(E->getArg(0)->getType())
                                        : nullptr;
  // The members of a shared_ptr are those of its bases.
  if (const Type *Owner = First ? type(objectOf(E)->IgnoreImpCasts()->getType()) : nullptr;
      Owner && Owner->From == Type::UniquePointer && llvm::isa<clang::CXXMethodDecl>(Callee))
    First = Owner;
  const auto IsComplex = [&](const clang::Expr *Part) {
    return type(Part->getType())->Is == Type::Complex;
  };
  if (First && First->Is == Type::Pointer && First->From != Type::None &&
      (MemberCall || llvm::isa<clang::CXXOperatorCallExpr>(E)))
    return pointerCall(E, Name);

  if (const auto *Operator = llvm::dyn_cast<clang::CXXOperatorCallExpr>(E);
      Operator && Operator->isComparisonOp())
    if (const Expr *Compared = partsComparison(E, E->getArg(0), E->getArg(1)))
      return Compared;
  if (const Expr *OfParts = partsCall(E, Callee))
    return OfParts;
  if (Name == "find" && MemberCall)
    return textSearch(MemberCall);
  if (Name == "substr" && MemberCall)
    return textPart(MemberCall);

  if (Name == "operator basic_string_view")
    return textView(E);
  if (const auto *Operator = llvm::dyn_cast<clang::CXXOperatorCallExpr>(E);
      Operator && Operator->isComparisonOp())
    if (const Expr *Compared = textComparison(E, E->getArg(0), E->getArg(1)))
      return Compared;
  if (First && First->From == Type::StdArray && First->Plain)
    if (const Expr *Whole = arrayCall(E, Name))
      return Whole;
  const bool OfContainer = First && First->Is == Type::Container;
  if (!OfContainer && Name != "swap" &&
      (IsComplex(E) || llvm::any_of(E->arguments(), IsComplex) ||
       (First && First->Is == Type::Complex)))
    return complexCall(E, Name);
  if (const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(Callee)) {
    if (!Method->getParent()->isInStdNamespace())
      return nullptr;
    if (Name == "operator()")
      return functorCall(E, Method);
    // Any other assignment, as to an atomic, does more than copy.
    if ((Method->isCopyAssignmentOperator() || Method->isMoveAssignmentOperator()) && !MemberCall &&
        First->Plain && partsOf(E->getType()).empty() && Context.getLangOpts().CPlusPlus20)
      return make(Expr::Assign, E, {lvalue(E->getArg(0)), value(E->getArg(1))});
    if (Method->isStatic())
      return Method->getParent()->getName() == "numeric_limits" ? constant(E) : nullptr;
    return containerCall(E, Method);
  }
  if (llvm::is_contained({"__builtin_inff", "__builtin_inf", "__builtin_huge_val",
                          "__builtin_huge_valf", "__builtin_nanf"},
                         Name))
    return constant(E);
  for (const auto &[Builtin, Twin] : {std::pair("__builtin_popcount", "popcount"),
                                      {"__builtin_clz", "countl_zero"},
                                      {"__builtin_ctz", "countr_zero"}})
    if (llvm::StringRef Rest = Name; Rest.consume_front(Builtin) && Rest.trim('l').empty())
      return twinCall(E, Twin + std::string(Rest.empty() ? "<unsigned>" : "<unsigned long>"),
                      "math");
  if (const Expr *Character = characterCall(E, /*IsTested=*/false))
    return Character;
  if (!Callee->isInStdNamespace() &&
      !Callee->getDeclContext()->getRedeclContext()->isTranslationUnit())
    return nullptr;
  if (isMathFunction(Name) ||
      llvm::is_contained({"lerp", "midpoint", "gcd", "lcm", "popcount", "countl_zero",
                          "countr_zero", "countl_one", "countr_one", "bit_width", "rotl", "rotr",
                          "has_single_bit"},
                         Name))
    return mathCall(E, Name);
  if (Name == "modf" || Name == "modff" || Name == "frexp" || Name == "frexpf")
    return splitCall(E, Name);
  if (llvm::is_contained({"begin", "end", "cbegin", "cend", "data", "size", "ssize"}, Name) &&
      E->getNumArgs() == 1 && First->Is == Type::Array)
    return edgeCall(E, Name);
  if ((Name == "begin" || Name == "end") && E->getNumArgs() == 1 && OfContainer)
    return edgeCall(E, Name);
  if (Name == "free")
    return deallocation(E);
  if (Name == "bit_cast" && First->isNumber() && type(E->getType())->isNumber())
    return mathCall(E, Name);
  if (const Expr *Algorithm = rangeCall(E, Name))
    return Algorithm;
  if (Name == "memcpy" || Name == "memset")
    return memoryCall(E, Name);
  if ((Name == "move" || Name == "forward" || Name == "as_const") && E->getNumArgs() == 1)
    return lvalue(E->getArg(0));
  if ((Name == "next" || Name == "prev" || Name == "advance") && First->isForward())
    return stepCall(E, Name);
  if (Name == "distance" && First->isForward()) {
    Expr *Result = make(Expr::Binary, E, {value(E->getArg(1)), value(E->getArg(0))});
    Result->Operator = Op::Subtract;
    return Result;
  }
  if ((Name == "size" || Name == "ssize") && E->getNumArgs() == 1 && OfContainer) {
    Expr *Size = sizeOf(lvalue(E->getArg(0)));
    Size->Where = span(E->getSourceRange());
    return Name == "size" ? Size : make(Expr::Cast, E, {Size});
  }
  if (Name == "exchange" && First->isNumber() && type(E->getArg(1)->getType())->isNumber())
    return exchangeCall(E);

  if (Name == "min" || Name == "max" || Name == "clamp")
    return extremeCall(E, Name);
  return Name == "swap" && E->getNumArgs() == 2 ? swapCall(E) : nullptr;
}

} // namespace cuport
