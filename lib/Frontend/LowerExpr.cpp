// Lowers expressions.

#include "Frontend/Lowering.h"

#include "IR/Walk.h"

#include "llvm/Support/SaveAndRestore.h"

namespace cuport {
namespace {

/// Deeper expressions are opaque, which bounds the recursion of every later stage.
constexpr unsigned MaxExprDepth = 500;

/// The expression inside a node that adds no meaning, or null.
const clang::Expr *wrapped(const clang::Expr *E) {
  if (const auto *Paren = llvm::dyn_cast<clang::ParenExpr>(E))
    return Paren->getSubExpr();
  if (const auto *Full = llvm::dyn_cast<clang::FullExpr>(E))
    return Full->getSubExpr();
  if (const auto *Default = llvm::dyn_cast<clang::CXXDefaultArgExpr>(E))
    return Default->getExpr();
  if (const auto *Default = llvm::dyn_cast<clang::CXXDefaultInitExpr>(E))
    return Default->getExpr();
  if (const auto *Rewritten = llvm::dyn_cast<clang::CXXRewrittenBinaryOperator>(E))
    return Rewritten->getSemanticForm();
  if (const auto *Argument = llvm::dyn_cast<clang::SubstNonTypeTemplateParmExpr>(E))
    return Argument->getReplacement();
  if (const auto *List = llvm::dyn_cast<clang::InitListExpr>(E);
      List && List->getNumInits() == 1 && (List->isGLValue() || List->isTransparent()))
    return List->getInit(0);
  return nullptr;
}

std::string describe(const clang::Expr *E) {
  if (llvm::isa<clang::CXXThrowExpr>(E))
    return "a throw";
  if (llvm::isa<clang::CXXNewExpr, clang::CXXDeleteExpr>(E))
    return "memory allocation";

  if (llvm::isa<clang::CXXBindTemporaryExpr>(E))
    return "a temporary with a destructor";
  return "this expression";
}

bool isAssertFailure(const clang::Expr *E) {
  const auto *Call = llvm::dyn_cast<clang::CallExpr>(E);
  return Call && Call->getDirectCallee() &&
         Call->getDirectCallee()->getNameAsString() == "__assert_fail";
}

bool isAnonymousInteger(const Expr &E) { return E.Is == Expr::Integer && E.Name.empty(); }

bool isLValueKind(Expr::Kind Is) { return Is >= Expr::Var && Is <= Expr::Temporary; }

} // namespace

Op operatorOf(clang::BinaryOperatorKind Kind) {
  static const std::pair<clang::BinaryOperatorKind, Op> Table[] = {
      {clang::BO_Add, Op::Add},        {clang::BO_Sub, Op::Subtract},
      {clang::BO_Mul, Op::Multiply},   {clang::BO_Div, Op::Divide},
      {clang::BO_Rem, Op::Remainder},  {clang::BO_Shl, Op::ShiftLeft},
      {clang::BO_Shr, Op::ShiftRight}, {clang::BO_And, Op::BitAnd},
      {clang::BO_Or, Op::BitOr},       {clang::BO_Xor, Op::BitXor},
      {clang::BO_LT, Op::Less},        {clang::BO_LE, Op::LessEqual},
      {clang::BO_GT, Op::Greater},     {clang::BO_GE, Op::GreaterEqual},
      {clang::BO_EQ, Op::Equal},       {clang::BO_NE, Op::NotEqual},
      {clang::BO_LAnd, Op::And},       {clang::BO_LOr, Op::Or},
      {clang::BO_Comma, Op::Comma}};
  for (const auto &[From, To] : Table)
    if (From == Kind)
      return To;
  return Op::None;
}

Expr *Lowering::make(Expr::Kind Is, const clang::Expr *From, Operands Of) {
  Expr &E = Prog.Exprs.emplace_back();
  E.Is = Is;
  E.Ty = type(From->getType());
  E.Where = span(From->getSourceRange());
  E.Operands = std::move(Of);
  E.IsLValue = From->isGLValue();
  return &E;
}

Expr *Lowering::derive(Expr::Kind Is, const Type *Ty, const Expr *Near, Operands Of) {
  Expr &E = Prog.Exprs.emplace_back();
  E.Is = Is;
  E.Ty = Ty;
  E.Where = Near->Where;
  E.Operands = std::move(Of);
  E.IsLValue = isLValueKind(Is);
  return &E;
}

Expr *Lowering::opaque(const clang::Expr *From, std::string What) {
  Operands Inside;
  if (ExprDepth < MaxExprDepth)
    for (const clang::Stmt *Child : From->children())
      if (const auto *E = llvm::dyn_cast_or_null<clang::Expr>(Child))
        Inside.push_back(expr(E));
  Expr *Result = make(Expr::Opaque, From, std::move(Inside));
  Result->Name = std::move(What);
  return Result;
}

const Expr *Lowering::load(const Expr *Place) {
  if (!Place->IsLValue)
    return Place;
  if (Place->Is == Expr::Temporary)
    return &(*Place)[0];
  if (Place->Is == Expr::Assign && Place->Ty->isNumber()) {
    // In `a[i] = b[i] = x`, the value is x, whatever b[i] held.
    Expr &Stored = Prog.Exprs.emplace_back(*Place);
    Stored.IsLValue = false;
    return &Stored;
  }
  if (Place->Is == Expr::Select)
    return derive(Expr::Select, Place->Ty, Place,
                  {Place->Operands[0], load(Place->Operands[1]), load(Place->Operands[2])});
  const Variable *V = Place->Is == Expr::Var ? Place->Named : nullptr;
  if (!V || V->ConstantValue.empty())
    return derive(Expr::Load, Place->Ty, Place, {Place});
  Expr *Constant = derive(Expr::Integer, Place->Ty, Place);
  if (!V->Ty->isIntegral() || !llvm::to_integer(V->ConstantValue, Constant->Value)) {
    Constant->Is = Expr::Literal;
    Constant->Name = V->ConstantValue;
    if (uint64_t Large = 0; V->Ty->isWideUnsigned() && llvm::to_integer(V->ConstantValue, Large))
      Constant->Value = static_cast<int64_t>(Large);
  } else if (Prog.text(Place->Where) == V->Name) {
    Constant->Name = V->Name;
    Constant->Named = Place->Named;
  }
  return Constant;
}

const Expr *Lowering::value(const clang::Expr *E) { return load(expr(E)); }

const Expr *Lowering::lvalue(const clang::Expr *E) {
  const Expr *Result = expr(E);
  return Result->IsLValue ? Result : derive(Expr::Temporary, Result->Ty, Result, {Result});
}

const Expr *Lowering::deref(const Expr *Pointer, const clang::Expr *From) {
  if (Pointer->Is == Expr::Address)
    return &(*Pointer)[0];
  if (Pointer->Ty->Is != Type::Pointer)
    return opaque(From, "a function pointer");
  Expr *Result = derive(Expr::Deref, Pointer->Ty->Element, Pointer, {Pointer});
  Result->Where = span(From->getSourceRange());
  return Result;
}

/// E's value, which the caller knows to be a constant.
Expr *Lowering::constant(const clang::Expr *E) {
  Expr *Result = make(Expr::Literal, E);
  clang::Expr::EvalResult Known;
  if (!E->isGLValue() && Result->Ty->isIntegral() && E->EvaluateAsInt(Known, Context)) {
    if (const std::optional<int64_t> Fitting = Known.Val.getInt().tryExtValue()) {
      Result->Is = Expr::Integer;
      Result->Value = *Fitting;
      return Result;
    }
    if (Result->Ty->isWideUnsigned())
      Result->Value = Known.Val.getInt().getSExtValue();
  }
  llvm::raw_string_ostream Name(Result->Name);
  E->printPretty(Name, nullptr, Context.getPrintingPolicy());
  return Result;
}

/// E as a constant under its name, if it is a template's parameter or a macro like `#define N (4 *
/// 100)`; otherwise null.
const Expr *Lowering::macroConstant(const clang::Expr *E) {
  if (const auto *Argument = llvm::dyn_cast<clang::SubstNonTypeTemplateParmExpr>(E);
      Argument && E->isPRValue() && E->getType()->isIntegerType()) {
    Expr *Result = constant(E);
    if (Result->Is == Expr::Integer && Result->Where.Exact) {
      Result->Name = Prog.text(Result->Where);
      Result->IsTemplateArgument = true;
    }
    return Result;
  }
  if (!E->getBeginLoc().isMacroID() || !llvm::isa<clang::IntegerLiteral, clang::ParenExpr>(E) ||
      E->isGLValue() || !E->getType()->isIntegerType() || !E->isIntegerConstantExpr(Context))
    return nullptr;
  const Span Where = span(E->getSourceRange());
  if (!Where.Exact || !Prog.Facts.UserMacros.contains(Prog.text(Where)))
    return nullptr;
  Expr *Result = constant(E);
  Result->Name = Prog.text(Where);
  return Result;
}

const Expr *Lowering::reference(const clang::DeclRefExpr *E) {
  const clang::ValueDecl *D = E->getDecl();
  if (const Expr *Meant = Substitutes.lookup(D))
    return Meant;
  if (llvm::isa<clang::EnumConstantDecl>(D))
    return constant(E);
  if (!llvm::isa<clang::VarDecl, clang::BindingDecl>(D))
    return opaque(E, "a function pointer");
  Expr *Result = make(Expr::Var, E);
  Result->Named = variable(D);
  return Result;
}

const Expr *Lowering::member(const clang::MemberExpr *E) {
  const auto *Selected = llvm::dyn_cast<clang::FieldDecl>(E->getMemberDecl());
  if (const auto *Static = llvm::dyn_cast<clang::VarDecl>(E->getMemberDecl());
      Static && E->getBase()->isImplicitCXXThis()) {
    Expr *Result = make(Expr::Var, E);
    Result->Named = variable(Static);
    return Result;
  }
  if (!Selected)
    return opaque(E, "the member '" + E->getMemberDecl()->getNameAsString() + "'");
  const Expr *Object =
      E->isArrow() ? deref(value(E->getBase()), E->getBase()) : lvalue(E->getBase());
  Expr *Result = make(Expr::Member, E, {Object});
  Result->Selected = field(Selected);
  Result->IsLValue = true;
  return E->isGLValue() ? Result : load(Result);
}

const Expr *Lowering::cast(const clang::CastExpr *E) {
  const clang::Expr *From = E->getSubExpr();
  if (const Expr *Test = E->getCastKind() == clang::CK_IntegralToBoolean
                             ? characterCall(From, /*IsTested=*/true)
                             : nullptr)
    return make(Expr::Cast, E, {Test});
  switch (E->getCastKind()) {
  case clang::CK_LValueToRValue:
    return value(From);
  case clang::CK_NoOp:
  case clang::CK_ConstructorConversion:
  case clang::CK_UserDefinedConversion:
    // An explicit cast keeps a node, so that its text is not taken for its operand's.
    if (llvm::isa<clang::ExplicitCastExpr>(E) && E->getType()->isArithmeticType() &&
        !E->isGLValue())
      return make(Expr::Cast, E, {expr(From)});
    if (Prog.IsCuda && llvm::isa<clang::ExplicitCastExpr>(E) &&
        (E->isGLValue() || E->getType()->isPointerType())) {
      Expr &Same = Prog.Exprs.emplace_back(*expr(From));
      Same.DropsConst = true;
      return &Same;
    }
    return expr(From);
  case clang::CK_ArrayToPointerDecay:
    return make(Expr::Data, E, {expr(From)});
  case clang::CK_DerivedToBase:
  case clang::CK_UncheckedDerivedToBase:
  case clang::CK_BaseToDerived:
    if (llvm::any_of(E->path(),
                     [](const clang::CXXBaseSpecifier *Base) { return Base->isVirtual(); }))
      break;
    if (const Type &Base = *type(E->isGLValue() || !E->getType()->isPointerType()
                                     ? E->getType()
                                     : E->getType()->getPointeeType());
        Base.From == Type::StdArray && Base.Plain && E->getCastKind() != clang::CK_BaseToDerived) {
      if (E->isGLValue())
        return arrayBase(lvalue(From), Base);
      if (llvm::isa<clang::CXXThisExpr>(From->IgnoreParenCasts()))
        return make(Expr::Address, E, {arrayBase(deref(value(From), From), Base)});
    }
    // A derived class has its bases' fields. Other objects of it are not laid out as bases are.
    if (E->isGLValue() || llvm::isa<clang::CXXThisExpr>(From->IgnoreParenCasts()))
      return expr(From);
    break;
  case clang::CK_BitCast:
    // `(double (*)[N]) p` only groups the elements into rows.
    if (E->getType()->isPointerType() && From->getType()->isPointerType() &&
        E->getType()->getPointeeType()->isConstantArrayType() &&
        type(E->getType())->Element->Plain &&
        clang::ASTContext::hasSameUnqualifiedType(
            Context.getBaseElementType(E->getType()->getPointeeType()),
            From->getType()->getPointeeType()))
      return make(Expr::Cast, E, {expr(From)});
    break;
  case clang::CK_NullToPointer:
    return make(Expr::Literal, E);
  case clang::CK_IntegralCast:
  case clang::CK_IntegralToBoolean:
  case clang::CK_IntegralToFloating:
  case clang::CK_FloatingToIntegral:
  case clang::CK_FloatingToBoolean:
  case clang::CK_FloatingCast:
  case clang::CK_PointerToBoolean:
  case clang::CK_ToVoid:
    return make(Expr::Cast, E, {expr(From)});
  default:
    break;
  }
  const clang::QualType Source = From->getType();
  type(Source->isPointerType() ? Source->getPointeeType() : Source)->Bare->Punned = true;
  return opaque(E, "a cast to '" + declare(*type(E->getType()), "") + "'");
}

const Expr *Lowering::unary(const clang::UnaryOperator *E) {
  const Expr *Operand = expr(E->getSubExpr());
  if (E->isIncrementDecrementOp()) {
    Expr *One = derive(Expr::Integer, type(Context.IntTy), Operand);
    One->Value = 1;
    Expr *Result = make(Expr::Assign, E, {Operand, One});
    Result->Operator = E->isIncrementOp() ? Op::Add : Op::Subtract;
    Result->Postfix = E->isPostfix();
    return Result;
  }
  switch (E->getOpcode()) {
  case clang::UO_AddrOf:
    return make(Expr::Address, E, {Operand});
  case clang::UO_Deref:
    return deref(Operand, E);
  case clang::UO_Plus:
  case clang::UO_Extension:
    return Operand;
  case clang::UO_Minus:
  case clang::UO_Not:
  case clang::UO_LNot:
    break;
  default:
    return opaque(E, describe(E));
  }
  if (isAnonymousInteger(*Operand))
    return constant(E);
  Expr *Result = make(Expr::Unary, E, {Operand});
  Result->Operator = E->getOpcode() == clang::UO_Minus ? Op::Negate
                     : E->getOpcode() == clang::UO_Not ? Op::Complement
                                                       : Op::Not;
  return Result;
}

const Expr *Lowering::binary(const clang::BinaryOperator *E) {
  const Op Operator =
      operatorOf(E->isCompoundAssignmentOp()
                     ? clang::BinaryOperator::getOpForCompoundAssignment(E->getOpcode())
                     : E->getOpcode());
  if (Operator == Op::None && !E->isAssignmentOp())
    return opaque(E, describe(E));
  const Expr *Left = expr(E->getLHS()), *Right = expr(E->getRHS());
  if (isAnonymousInteger(*Left) && isAnonymousInteger(*Right))
    if (const Expr *Folded = constant(E); Folded->Is == Expr::Integer)
      return Folded;
  // `(c ? low : high) = x` is `c ? low = x : high = x`.
  const auto IsLocalNumber = [](const Expr *Arm) {
    return Arm->Is == Expr::Var && Arm->Named->isAutomatic() && !Arm->Named->IsReference &&
           Arm->Ty->isNumber();
  };
  if (E->getOpcode() == clang::BO_Assign && Left->Is == Expr::Select &&
      llvm::all_of(llvm::drop_begin(Left->Operands), IsLocalNumber) && !mayHaveEffects(*Left) &&
      !mayHaveEffects(*Right))
    return make(Expr::Select, E,
                {Left->Operands[0], make(Expr::Assign, E, {Left->Operands[1], Right}),
                 make(Expr::Assign, E, {Left->Operands[2], Right})});
  Expr *Result = make(E->isAssignmentOp() ? Expr::Assign : Expr::Binary, E, {Left, Right});
  Result->Operator = Operator;
  return Result;
}

const Expr *Lowering::expr(const clang::Expr *E) {
  const llvm::SaveAndRestore Deeper(ExprDepth, ExprDepth + 1);
  if (ExprDepth >= MaxExprDepth) {
    Current->Unportable =
        "a function with an expression nested " + std::to_string(MaxExprDepth) + " deep";
    return opaque(E, describe(E));
  }
  if (const Expr *Named = macroConstant(E))
    return Named;
  if (const Expr *Own = Prog.IsCuda ? cudaExpr(E) : nullptr)
    return Own;
  if (const auto *Select = llvm::dyn_cast<clang::ConditionalOperator>(E->IgnoreParens());
      Select && isAssertFailure(Select->getFalseExpr()))
    return make(Expr::Assert, E, {expr(Select->getCond())});
  if (const Expr *Memory = llvm::isa<clang::CXXDeleteExpr>(E) ? deallocation(E) : allocation(E))
    return Memory;
  if (const auto *Rewritten = llvm::dyn_cast<clang::CXXRewrittenBinaryOperator>(E);
      Rewritten && type(Rewritten->getLHS()->getType())->From == Type::Iterator &&
      (Rewritten->getOperator() == clang::BO_NE ||
       !type(Rewritten->getLHS()->getType())->Reversed) &&
      type(Rewritten->getRHS()->getType())->From == Type::Iterator) {
    Expr *Result = make(Expr::Binary, E, {value(Rewritten->getLHS()), value(Rewritten->getRHS())});
    Result->Operator = operatorOf(Rewritten->getOperator());
    return Result;
  }
  if (const auto *Rewritten = llvm::dyn_cast<clang::CXXRewrittenBinaryOperator>(E))
    if (const Expr *Compared = textComparison(E, Rewritten->getLHS(), Rewritten->getRHS()))
      return Compared;
  if (const auto *Rewritten = llvm::dyn_cast<clang::CXXRewrittenBinaryOperator>(E))
    if (const auto *Inner = llvm::dyn_cast<clang::CallExpr>(
            Rewritten->getDecomposedForm().InnerBinOp->IgnoreImplicit());
        Inner && Inner->getDirectCallee() && isLibrary(Inner->getDirectCallee()))
      if (const Expr *Compared = partsComparison(E, Rewritten->getLHS(), Rewritten->getRHS()))
        return Compared;
  if (const auto *Lambda = llvm::dyn_cast<clang::LambdaExpr>(E))
    return closure(Lambda);
  // A default is written elsewhere, where its names mean what they mean there.
  if (llvm::isa<clang::CXXDefaultArgExpr, clang::CXXDefaultInitExpr>(E) &&
      !wrapped(E)->IgnoreImplicit()->isConstantInitializer(Context, /*ForRef=*/false)) {
    Expr *Unknown = make(Expr::Opaque, E, {expr(wrapped(E))});
    Unknown->Name = "a default value that is not a constant";
    return Unknown;
  }
  if (const clang::Expr *Inner = wrapped(E))
    return expr(Inner);
  if (llvm::isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::CharacterLiteral,
                clang::CXXBoolLiteralExpr, clang::StringLiteral, clang::CXXNullPtrLiteralExpr,
                clang::GNUNullExpr, clang::UnaryExprOrTypeTraitExpr, clang::CXXScalarValueInitExpr,
                clang::ImplicitValueInitExpr, clang::TypeTraitExpr>(E))
    return constant(E);
  if (const auto *Reference = llvm::dyn_cast<clang::DeclRefExpr>(E))
    return reference(Reference);
  if (const auto *Member = llvm::dyn_cast<clang::MemberExpr>(E))
    return member(Member);
  if (const auto *Cast = llvm::dyn_cast<clang::CastExpr>(E))
    return cast(Cast);
  if (const auto *Unary = llvm::dyn_cast<clang::UnaryOperator>(E))
    return unary(Unary);
  if (const auto *Binary = llvm::dyn_cast<clang::BinaryOperator>(E))
    return binary(Binary);
  if (const auto *Call = llvm::dyn_cast<clang::CallExpr>(E))
    return call(Call);
  if (const auto *Construct = llvm::dyn_cast<clang::CXXConstructExpr>(E))
    return construct(Construct);
  if (const auto *Subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(E))
    return make(Expr::Index, E, {expr(Subscript->getBase()), expr(Subscript->getIdx())});

  if (const auto *Select = llvm::dyn_cast<clang::ConditionalOperator>(E))
    return make(
        Expr::Select, E,
        {expr(Select->getCond()), expr(Select->getTrueExpr()), expr(Select->getFalseExpr())});
  if (const auto *Temporary = llvm::dyn_cast<clang::MaterializeTemporaryExpr>(E)) {
    Expr *Held = make(Expr::Temporary, E, {value(Temporary->getSubExpr())});
    ownTemporary(*Held, Temporary);
    return Held;
  }
  if (const auto *List = llvm::dyn_cast<clang::InitListExpr>(E)) {
    Expr *Result = make(Expr::Aggregate, E);
    for (const clang::Expr *Init : List->inits())
      Result->Operands.push_back(expr(Init));
    if (List->hasArrayFiller())
      Result->Operands.push_back(expr(List->getArrayFiller()));
    return Result;
  }
  if (const auto *This = llvm::dyn_cast<clang::CXXThisExpr>(E))
    return self(This);
  Expr *Unknown = opaque(E, describe(E));
  Unknown->KeepsToOperands =
      llvm::isa<clang::CXXBindTemporaryExpr>(E) && Unknown->Ty->IsSelfContained;
  if (llvm::isa<clang::CXXBindTemporaryExpr>(E) && Unknown->Ty->isFlatVector())
    Unknown->Hands = Expr::Made;
  if (llvm::isa<clang::CXXBindTemporaryExpr>(E) && Unknown->Ty->OwnsVectors &&
      !Unknown->Operands.empty())
    Unknown->Owns = Expr::Holds;
  return Unknown;
}

} // namespace cuport
