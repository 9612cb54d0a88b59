// Lowers std::pair, std::tuple and std::optional of plain values. Each is a plain record. The parts
// of the last two have no names, and each is taken to cover all of its record.

#include "Frontend/Lowering.h"

namespace cuport {
namespace {

/// The name of the class of the standard library that T is; empty for any other type.
llvm::StringRef libraryClass(clang::QualType T) {
  const clang::CXXRecordDecl *D = T.getNonReferenceType()->getAsCXXRecordDecl();
  return D && D->isInStdNamespace() && D->getIdentifier() ? D->getName() : "";
}

/// E as a call of `std::tie`, or null.
const clang::CallExpr *asTie(const clang::Expr *E) {
  const auto *Call = llvm::dyn_cast<clang::CallExpr>(E->IgnoreImplicit());
  const clang::FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->isInStdNamespace() && Callee->getNameAsString() == "tie" ? Call
                                                                                    : nullptr;
}

bool isNullopt(const clang::Expr *E) { return libraryClass(E->getType()) == "nullopt_t"; }

/// Whether the library makes a To from a From without calling the user's code.
bool convertsPlainly(clang::QualType From, clang::QualType To) {
  if (clang::ASTContext::hasSameUnqualifiedType(From, To) ||
      (From->isArithmeticType() && (To->isArithmeticType() || libraryClass(To) == "complex")))
    return true;
  const std::vector<clang::QualType> Given = partsOf(From), Wanted = partsOf(To);
  if (libraryClass(To) == "optional" && libraryClass(From) != "optional")
    return libraryClass(From) == "nullopt_t" || convertsPlainly(From, Wanted[0]);
  return !Wanted.empty() && llvm::equal(Given, Wanted, convertsPlainly);
}

} // namespace

std::vector<clang::QualType> partsOf(clang::QualType T) {
  std::vector<clang::QualType> Parts;
  if (!llvm::is_contained({"pair", "tuple", "optional"}, libraryClass(T)))
    return Parts;
  const auto *D = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(
      T.getNonReferenceType()->getAsCXXRecordDecl());
  if (!D)
    return Parts;
  for (const clang::TemplateArgument &Argument : D->getTemplateArgs().asArray())
    for (const clang::TemplateArgument &Each : Argument.getKind() == clang::TemplateArgument::Pack
                                                   ? Argument.pack_elements()
                                                   : llvm::ArrayRef(Argument))
      Parts.push_back(Each.getAsType());
  return Parts;
}

Expr *Lowering::part(const Expr *Whole, clang::QualType Written, unsigned Index, const Expr *Near) {
  if (Whole->Ty->From == Type::StdArray) {
    Expr *Position = derive(Expr::Integer, type(Context.getSizeType()), Near);
    Position->Value = Index;
    return derive(Expr::Index, Whole->Ty->Element, Near, {dataOf(Whole), Position});
  }
  const std::vector<clang::QualType> Parts = partsOf(Written);
  clang::QualType Own = Index < Parts.size() ? Parts[Index] : Context.BoolTy;
  Field *&Selected = UnnamedParts[{Whole->Ty->Bare, Index}];
  if (!Selected && libraryClass(Written) == "pair")
    Selected = field(*std::next(Written->getAsCXXRecordDecl()->field_begin(), Index));
  else if (!Selected)
    Selected = &Prog.Fields.emplace_back(
        Field{.Name = "", .Ty = type(Own), .Parent = Whole->Ty->Bare, .Size = Whole->Ty->Size});
  if (Whole->Ty->Const)
    Own.addConst();
  Expr *Result = derive(Expr::Member, type(Own), Near, {Whole});
  Result->Selected = Selected;
  return Result;
}

const Expr *Lowering::arrayBase(const Expr *Whole, const Type &Base) {
  Field *&Selected = UnnamedParts[{Whole->Ty->Bare, 0}];
  if (!Selected)
    Selected = &Prog.Fields.emplace_back(
        Field{.Name = "", .Ty = Base.Bare, .Parent = Whole->Ty->Bare, .Size = Whole->Ty->Size});
  Expr *Result = derive(Expr::Member, &Base, Whole, {Whole});
  Result->Selected = Selected;
  return Result;
}

const Expr *Lowering::fromParts(const clang::Expr *E,
                                llvm::ArrayRef<const clang::Expr *> Arguments) {
  const std::vector<clang::QualType> Parts = partsOf(E->getType());
  const bool Fits =
      Arguments.empty() ||
      (Arguments.size() == 1 && convertsPlainly(Arguments[0]->getType(), E->getType())) ||
      llvm::equal(Arguments, Parts, [](const clang::Expr *Each, clang::QualType Part) {
        return convertsPlainly(Each->getType(), Part);
      });
  if (Parts.empty() || !type(E->getType())->Plain || !Fits)
    return nullptr;
  Expr *Result = make(Expr::Aggregate, E);
  Result->IsLValue = false;
  if (Arguments.empty())
    addConstruction(*Result, E->getType(), 0);
  for (const clang::Expr *Argument : Arguments)
    if (!isNullopt(Argument))
      Result->Operands.push_back(value(Argument));
  return Result;
}

/// `std::tie(a, b) = parts` gives each target some value.
const Expr *Lowering::tieAssignment(const clang::CallExpr *Tie, const clang::Expr *Source) {
  const auto Fits = [&](clang::QualType Part, const clang::Expr *Target) {
    return type(Target->getType())->Plain && convertsPlainly(Part, Target->getType());
  };
  if (!type(Source->getType())->Plain ||
      !llvm::equal(partsOf(Source->getType()), Tie->arguments(), Fits))
    return nullptr;
  const Expr *Result = value(Source);
  for (const clang::Expr *Each : Tie->arguments()) {
    const Expr *Target = lvalue(Each);
    Expr *Part = derive(Expr::Literal, Target->Ty, Target);
    Part->Name = "a part";
    Part->Where.Exact = false;
    Result = then(Result, derive(Expr::Assign, Target->Ty, Part, {Target, Part}));
  }
  return Result;
}

const Expr *Lowering::partsComparison(const clang::Expr *E, const clang::Expr *Left,
                                      const clang::Expr *Right) {
  const auto IsOfNumbers = [&](const clang::Expr *Side) {
    return llvm::is_contained({"pair", "tuple"}, libraryClass(Side->getType())) &&
           (asTie(Side) || type(Side->getType())->Plain) &&
           llvm::all_of(partsOf(Side->getType()), [&](clang::QualType Part) {
             return Part.getNonReferenceType()->isBuiltinType() && type(Part)->isNumber();
           });
  };
  if (!E->getType()->isBooleanType() || !IsOfNumbers(Left) || !IsOfNumbers(Right))
    return nullptr;
  Expr *Result = make(Expr::Math, E);
  Result->Name = "is in order";
  for (const clang::Expr *Side : {Left, Right}) {
    if (const clang::CallExpr *Tie = asTie(Side))
      for (const clang::Expr *Each : Tie->arguments())
        Result->Operands.push_back(value(Each));
    else
      Result->Operands.push_back(value(Side));
  }
  return Result;
}

const Expr *Lowering::optionalCall(const clang::CallExpr *E, const std::string &Name) {
  const clang::Expr *Object = objectOf(E);
  const clang::QualType Written = Object->IgnoreImpCasts()->getType();
  const Expr *Whole = lvalue(Object), *Near = make(Expr::Literal, E);
  if (Name == "has_value" || Name == "operator bool")
    return load(part(Whole, Written, 1, Near));
  if (Name == "value_or") {
    const Expr *Otherwise =
        convertsPlainly(E->getArg(0)->getType(), E->getType()) ? boundValue(E->getArg(0)) : nullptr;
    return Otherwise ? then(Otherwise, load(part(Whole, Written, 0, Near))) : nullptr;
  }
  if (Name == "reset")
    return make(Expr::Assign, E, {Whole, derive(Expr::Aggregate, Whole->Ty, Near)});
  Expr *Held = part(Whole, Written, 0, Near);
  if (Name == "value") {
    Held->HostOnly = !Whole->Where.Exact;
    Held->DeviceEdits = {{Whole->Where.Begin, Whole->Where.End, "cuport::checked(", true}};
    Held->Header = "optional";
    Held->MayFail = true;
  }
  return Name == "operator->"                     ? make(Expr::Address, E, {Held})
         : Name == "value" || Name == "operator*" ? Held
                                                  : nullptr;
}

const Expr *Lowering::partsCall(const clang::CallExpr *E, const clang::FunctionDecl *Callee) {
  const std::string Name = Callee->getNameAsString();
  const bool IsMember = llvm::isa<clang::CXXMethodDecl>(Callee);
  if (Name == "make_pair" || Name == "make_tuple" || Name == "make_optional")
    return fromParts(E, {E->getArgs(), E->getNumArgs()});
  if (E->getNumArgs() == 0 && !llvm::isa<clang::CXXMemberCallExpr>(E))
    return nullptr;
  const clang::Expr *Object = objectOf(E);
  const clang::QualType Written = Object->IgnoreImpCasts()->getType();
  // Their assignments are constexpr, and so callable on the device, from C++20.
  if ((Name == "operator=" || Name == "reset") && !Context.getLangOpts().CPlusPlus20)
    return nullptr;
  const bool Assigns = Name == "operator=" && llvm::isa<clang::CXXOperatorCallExpr>(E);
  if (const clang::CallExpr *Tie = asTie(Object); Assigns && Tie)
    return tieAssignment(Tie, E->getArg(1));
  if (partsOf(Written).empty() || !type(Written)->Plain)
    return nullptr;
  if (Assigns) {
    const Expr *Parts = fromParts(Object, {E->getArg(1)});
    return Parts ? make(Expr::Assign, E, {lvalue(Object), Parts}) : nullptr;
  }
  if (const clang::TemplateArgumentList *Chosen = Callee->getTemplateSpecializationArgs();
      Name == "get" && Chosen && Chosen->get(0).getKind() == clang::TemplateArgument::Integral)
    return part(lvalue(Object), Written, Chosen->get(0).getAsIntegral().getZExtValue(),
                make(Expr::Literal, E));
  if (Name == "operator==" && isNullopt(E->getArg(1))) {
    Expr *Empty =
        make(Expr::Unary, E, {load(part(lvalue(Object), Written, 1, make(Expr::Literal, Object)))});
    Empty->Operator = Op::Not;
    return Empty;
  }
  return IsMember && libraryClass(Written) == "optional" ? optionalCall(E, Name) : nullptr;
}

} // namespace cuport
