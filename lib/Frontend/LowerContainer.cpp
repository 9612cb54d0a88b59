// Lowers the members of the library's classes. Iterators and unique_ptr become pointers.

#include "Frontend/Lowering.h"

#include "IR/Walk.h"

#include "llvm/ADT/StringSwitch.h"

namespace cuport {
namespace {

/// The built-in operator that an overloaded one stands for, with a compound assignment's own.
Op builtinOf(const clang::CallExpr *E) {
  const auto *Call = llvm::dyn_cast<clang::CXXOperatorCallExpr>(E);
  if (!Call || !Call->isInfixBinaryOp())
    return Op::None;
  const clang::BinaryOperatorKind Kind =
      clang::BinaryOperator::getOverloadedOpcode(Call->getOperator());
  return operatorOf(clang::BinaryOperator::isCompoundAssignmentOp(Kind)
                        ? clang::BinaryOperator::getOpForCompoundAssignment(Kind)
                        : Kind);
}

bool assigns(const clang::CallExpr *E) {
  const auto *Call = llvm::dyn_cast<clang::CXXOperatorCallExpr>(E);
  return Call && Call->isAssignmentOp();
}

} // namespace

const clang::Expr *objectOf(const clang::CallExpr *E) {
  const auto *MemberCall = llvm::dyn_cast<clang::CXXMemberCallExpr>(E);
  return MemberCall ? MemberCall->getImplicitObjectArgument() : E->getArg(0);
}

std::vector<const clang::Expr *> writtenArguments(llvm::ArrayRef<const clang::Expr *> All) {
  return All.take_until([](const clang::Expr *Each) { return Each->isDefaultArgument(); }).vec();
}

clang::QualType elementOf(clang::QualType T) {
  const clang::CXXRecordDecl *Class =
      (T->isPointerType() ? T->getPointeeType() : T)->getAsCXXRecordDecl();
  return llvm::cast<clang::ClassTemplateSpecializationDecl>(Class)
      ->getTemplateArgs()[0]
      .getAsType();
}

bool isComplexFunction(llvm::StringRef Name) {
  return llvm::is_contained({"real", "imag",  "abs",   "arg",   "norm", "conj", "polar",
                             "proj", "exp",   "log",   "log10", "pow",  "sqrt", "sin",
                             "cos",  "tan",   "sinh",  "cosh",  "tanh", "asin", "acos",
                             "atan", "asinh", "acosh", "atanh"},
                            Name);
}

Expr *Lowering::dataOf(const Expr *Container) {
  Type *Bare = type(Context.VoidPtrTy)->Bare;
  const Type &Pointer = Prog.Types.emplace_back(Type{
      .Is = Type::Pointer, .Bare = Bare, .Element = Container->Ty->Element, .Size = Bare->Size});
  Expr *Result = derive(Expr::Data, &Pointer, Container, {Container});
  // The members of a vector are constexpr, and so callable on the device, from C++20.
  Result->NeedsView = Container->Ty->From == Type::String ||
                      (Container->Ty->From == Type::Vector && !Context.getLangOpts().CPlusPlus20);
  return Result;
}

Expr *Lowering::sizeOf(const Expr *Container) {
  Expr *Result = derive(Expr::Size, type(Context.getSizeType()), Container, {Container});
  Result->NeedsView = dataOf(Container)->NeedsView;
  Result->Where.Exact = false;
  return Result;
}

const Expr *Lowering::containerCall(const clang::CallExpr *E, const clang::CXXMethodDecl *Method) {
  const std::string Name = Method->getNameAsString();
  const bool Resizes =
      llvm::is_contained({"clear", "assign", "resize", "reserve", "pop_back", "operator="}, Name);
  if ((!Resizes &&
       !llvm::is_contained({"operator[]", "at", "size", "length", "empty", "data", "front", "back",
                            "swap", "begin", "cbegin", "end", "cend", "rbegin", "rend", "push_back",
                            "emplace_back", "subspan", "first"},
                           Name)) ||
      Name.starts_with("operator") == llvm::isa<clang::CXXMemberCallExpr>(E))
    return nullptr;
  const clang::Expr *Object = objectOf(E);
  const Expr *Container =
      Object->getType()->isPointerType() ? deref(value(Object), Object) : lvalue(Object);
  if (Container->Ty->Is != Type::Container)
    return nullptr;
  if (Resizes)
    return resizeCall(E, Container, Name);
  // A short string lies inside its object, and so moves with it.
  if (Name == "swap")
    return Container->Ty->From != Type::Vector
               ? nullptr
               : make(Expr::Swap, E, {Container, lvalue(E->getArg(0))});
  if (Name == "subspan" || Name == "first") {
    Expr *Result = make(Expr::Window, E, {Container});
    if (Name == "first")
      Result->Operands.push_back(derive(Expr::Integer, type(Context.getSizeType()), Container));
    for (const clang::Expr *Argument : E->arguments())
      if (!Argument->isDefaultArgument())
        Result->Operands.push_back(value(Argument));
    return E->getNumArgs() > 0 ? Result : nullptr;
  }
  if (Name.ends_with("_back")) {
    Expr *Result = make(Expr::Append, E, {Container});
    for (const clang::Expr *Argument : E->arguments())
      Result->Operands.push_back(value(Argument));
    if (Name == "emplace_back")
      addConstruction(*Result, elementOf(Method->getFunctionObjectParameterType()),
                      E->getNumArgs());
    // The library would call an argument's conversion.
    const bool Converts =
        Name == "emplace_back" && llvm::any_of(E->arguments(), [&](const clang::Expr *Each) {
          const clang::CXXRecordDecl *Class = Each->getType()->getAsCXXRecordDecl();
          return Class && Class->hasDefinition() && !isLibrary(Class) &&
                 !Class->getVisibleConversionFunctions().empty();
        });
    return Container->Ty->From == Type::Vector && !Converts ? Result : nullptr;
  }
  Expr *Data = dataOf(Container), *Size = sizeOf(Container);
  Data->NeedsView |= Name == "at";
  Data->HostOnly = Size->HostOnly = Data->NeedsView && Object->getType()->isPointerType();
  if (Name == "rbegin" || Name == "rend") {
    Expr *One = derive(Expr::Integer, Size->Ty, Size), *Base = Data;
    One->Value = 1;
    if (Name == "rbegin") {
      Base = derive(Expr::Binary, Data->Ty, Size, {Data, Size});
      Base->Operator = Op::Add;
    }
    Expr *Result = make(Expr::Binary, E, {Base, One});
    Result->Operator = Op::Subtract;
    return Result;
  }
  if (Name == "size" || Name == "length" || Name == "data" || Name.ends_with("begin")) {
    Expr *Result = Name == "size" || Name == "length" ? Size : Data;
    Result->Where = span(E->getSourceRange());
    Result->Ty = type(E->getType());
    return Result;
  }
  Expr *Number = derive(Expr::Integer, Size->Ty, Size);
  if (Name == "empty" || Name.ends_with("end")) {
    Expr *Result = make(Expr::Binary, E, {Name == "empty" ? Number : Data, Size});
    Result->Operator = Name == "empty" ? Op::Equal : Op::Add;
    return Result;
  }
  const Expr *Subscript = E->getNumArgs() ? value(E->getArg(E->getNumArgs() - 1)) : Number;
  if (Name == "back") {
    Number->Value = 1;
    Expr *Last = derive(Expr::Binary, Size->Ty, Size, {Size, Number});
    Last->Operator = Op::Subtract;
    Subscript = Last;
  }
  Expr *Element = make(Expr::Index, E, {Data, Subscript});
  if (Name != "operator[]")
    Element->Name = Name;
  return Element;
}

const Expr *Lowering::arrayCall(const clang::CallExpr *E, const std::string &Name) {
  const bool Fills = Name == "fill" && llvm::isa<clang::CXXMemberCallExpr>(E);
  const clang::Expr *Object = objectOf(E);
  if (!(Fills || (Name == "operator==" && llvm::isa<clang::CXXOperatorCallExpr>(E))) ||
      Object->getType()->isPointerType() || !type(elementOf(Object->getType()))->isNumber())
    return nullptr;
  const Expr *Whole = lvalue(Object), *Other = value(E->getArg(Fills ? 0 : 1));
  Expr *Result =
      Fills ? make(Expr::Assign, E, {Whole, derive(Expr::Aggregate, Whole->Ty, Other, {Other})})
            : make(Expr::Math, E, {load(Whole), Other});
  Result->Name = Fills ? "" : "is equal";
  const Span Where = span(Object->getSourceRange());
  Result->HostOnly = !Where.editable();
  Result->DeviceEdits = {{Where.Begin, Where.End, "cuport::array_of(", /*Wraps=*/true}};
  return Result;
}

const Expr *Lowering::pointerCall(const clang::CallExpr *E, const std::string &Name) {
  const clang::Expr *Object = objectOf(E);
  if (Object->getType()->isPointerType())
    return nullptr;
  if (type(Object->IgnoreImpCasts()->getType())->From == Type::UniquePointer) {
    const bool Tests = Name == "operator bool" &&
                       type(Object->IgnoreImpCasts()->getType())->Element->isNumber() &&
                       E->getSourceRange() == Object->getSourceRange();
    if (!Tests && !llvm::is_contained({"get", "operator[]", "operator->", "operator*"}, Name))
      return nullptr;
    const Expr *Owner = lvalue(Object);
    Expr *Pointer = derive(Expr::Load, Owner->Ty, Owner, {Owner});
    Pointer->NeedsView = true;
    if (const Span Call = span(E->getSourceRange()); Name == "get") {
      Pointer->HostOnly = !Call.Exact || !Owner->Where.Exact || Call.Begin != Owner->Where.Begin;
      Pointer->DeviceEdits = {{Owner->Where.End, Call.End, ""}};
    }
    if (Tests)
      return make(Expr::Cast, E, {Pointer});
    return Name == "operator[]"  ? make(Expr::Index, E, {Pointer, value(E->getArg(1))})
           : Name == "operator*" ? deref(Pointer, E)
                                 : Pointer;
  }
  if (type(Object->getType())->Reversed && Name != "operator->" && Name != "operator*")
    return reversedCall(E, Name);
  if (Name == "operator->")
    return value(Object);
  if (Name == "operator*")
    return deref(value(Object), E);
  if (Name == "operator[]")
    return make(Expr::Index, E, {value(Object), value(E->getArg(1))});
  if (Name == "operator++" || Name == "operator--") {
    Expr *Result = make(Expr::Assign, E, {lvalue(Object)});
    Expr *One = derive(Expr::Integer, type(Context.IntTy), Result);
    One->Value = 1;
    Result->Operands.push_back(One);
    Result->Operator = Name == "operator++" ? Op::Add : Op::Subtract;
    Result->Postfix = E->getNumArgs() == 2;
    return Result;
  }
  if (builtinOf(E) == Op::None)
    return nullptr;
  Expr *Result = make(assigns(E) ? Expr::Assign : Expr::Binary, E,
                      {assigns(E) ? lvalue(Object) : value(Object), value(E->getArg(1))});
  Result->Operator = builtinOf(E);
  return Result;
}

/// Only what a loop does with a reverse iterator: steps of one, and a test for its end.
const Expr *Lowering::reversedCall(const clang::CallExpr *E, const std::string &Name) {
  if (Name == "operator==" || Name == "operator!=") {
    Expr *Result = make(Expr::Binary, E, {value(E->getArg(0)), value(E->getArg(1))});
    Result->Operator = builtinOf(E);
    return Result;
  }
  if (Name != "operator++" && Name != "operator--")
    return nullptr;
  Expr *Result = make(Expr::Assign, E, {lvalue(objectOf(E))});
  Expr *One = derive(Expr::Integer, type(Context.IntTy), Result);
  One->Value = 1;
  Result->Operands.push_back(One);
  Result->Operator = Name == "operator++" ? Op::Subtract : Op::Add;
  Result->Postfix = E->getNumArgs() == 2;
  return Result;
}

const Expr *Lowering::complexCall(const clang::CallExpr *E, const std::string &Name) {
  if (assigns(E)) {
    Expr *Result = make(Expr::Assign, E, {lvalue(E->getArg(0)), value(E->getArg(1))});
    Result->Operator = builtinOf(E);
    return Result;
  }
  const bool IsMember = llvm::isa<clang::CXXMemberCallExpr>(E);
  if (IsMember && E->getNumArgs() == 1 && (Name == "real" || Name == "imag") &&
      !objectOf(E)->getType()->isPointerType()) {
    const Expr *Whole = lvalue(objectOf(E));
    Expr *Changed = derive(Expr::Math, Whole->Ty, Whole, {load(Whole), value(E->getArg(0))});
    Changed->Name = "complex " + Name;
    return isPure(*Whole) ? make(Expr::Assign, E, {Whole, Changed}) : nullptr;
  }
  const Type &Outcome = *type(E->getType());
  if (!Outcome.Plain || (IsMember && objectOf(E)->getType()->isPointerType()) ||
      !(isComplexFunction(Name) || Name.starts_with("operator")))
    return nullptr;
  const bool Combines = Outcome.Is == Type::Complex && builtinOf(E) != Op::None;
  Expr *Result = make(Combines ? Expr::Binary : Expr::Math, E);
  Result->Operator = Combines ? builtinOf(E) : Op::None;
  Result->Name = Combines ? "" : "complex " + Name;
  if (IsMember)
    Result->Operands.push_back(value(objectOf(E)));
  if (!llvm::isa<clang::UserDefinedLiteral>(E))
    for (const clang::Expr *Argument : E->arguments())
      Result->Operands.push_back(value(Argument));
  return Result;
}

/// std::plus and its like, on numbers.
const Expr *Lowering::functorCall(const clang::CallExpr *E, const clang::CXXMethodDecl *Method) {
  const Op Operator = llvm::StringSwitch<Op>(Method->getParent()->getName())
                          .Case("plus", Op::Add)
                          .Case("minus", Op::Subtract)
                          .Case("multiplies", Op::Multiply)
                          .Case("divides", Op::Divide)
                          .Case("modulus", Op::Remainder)
                          .Case("bit_and", Op::BitAnd)
                          .Case("bit_or", Op::BitOr)
                          .Case("bit_xor", Op::BitXor)
                          .Case("less", Op::Less)
                          .Case("greater", Op::Greater)
                          .Case("equal_to", Op::Equal)
                          .Default(Op::None);
  if (Operator == Op::None || !llvm::isa<clang::CXXOperatorCallExpr>(E) || E->getNumArgs() != 3)
    return nullptr;
  Operands Sides = {value(E->getArg(1)), value(E->getArg(2))};
  if (!Sides[0]->Ty->isNumber() || !Sides[1]->Ty->isNumber())
    return nullptr;
  Expr *Result = make(Expr::Binary, E, Sides);
  Result->Operator = Operator;
  if (Sides[0]->Ty->Bare != Sides[1]->Ty->Bare || Sides[0]->Ty->Size < 4) {
    Result->Is = Expr::Math;
    Result->Name = "functor";
  }
  return Result;
}

const Expr *Lowering::libraryConstruct(const clang::CXXConstructExpr *E) {
  const Type &T = *type(E->getType());
  if (Expr *Made = T.From == Type::Vector ? vectorConstruct(E) : nullptr) {
    ownConstruction(*Made, E);
    return Made;
  }
  const auto Arguments = writtenArguments({E->getArgs(), E->getNumArgs()});
  const Type *First = Arguments.empty() ? nullptr : type(Arguments[0]->getType());
  if (Arguments.size() == 1 && T.From == First->From && T.Reversed == First->Reversed &&
      (T.From == Type::Iterator || T.From == Type::StdSpan))
    return value(Arguments[0]);
  if (T.From == Type::StdSpan && Arguments.size() == 1 &&
      (First->From == Type::Vector || First->From == Type::StdArray)) {
    const Expr *Whole = lvalue(Arguments[0]);
    return make(Expr::Window, E,
                {Whole, derive(Expr::Integer, type(Context.getSizeType()), Whole)});
  }
  if (const Expr *Text = T.From == Type::StdSpan ? textOfLiteral(E) : nullptr)
    return Text;
  const bool FromPointer = T.From == Type::StdSpan && Arguments.size() == 2 && First->isForward();
  if (FromPointer && type(Arguments[1]->getType())->isIntegral())
    return make(Expr::Window, E, {value(Arguments[0]), value(Arguments[1])});
  if (FromPointer && type(Arguments[1]->getType())->Is == Type::Pointer) {
    const Expr *Begin = value(Arguments[0]);
    Expr *Count = derive(Expr::Binary, type(Context.getPointerDiffType()), Begin);
    Count->Operator = Op::Subtract;
    Count->Operands = {value(Arguments[1]), Begin};
    return mayHaveEffects(*Begin) ? nullptr : make(Expr::Window, E, {Begin, Count});
  }

  if (!partsOf(E->getType()).empty())
    return fromParts(E, Arguments);
  if (T.From == Type::StdArray && T.Plain && !First) {
    Expr *Result = make(Expr::Aggregate, E);
    addConstruction(*Result, E->getType(), 0);
    return Result;
  }
  if (T.Is != Type::Complex && !(T.From == Type::Iterator && !First))
    return nullptr;
  Expr *Result = make(Expr::Aggregate, E);
  for (const clang::Expr *Argument : Arguments)
    Result->Operands.push_back(value(Argument));
  return Result;
}

} // namespace cuport
