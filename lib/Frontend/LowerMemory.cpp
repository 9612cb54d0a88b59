// Lowers what makes, resizes and frees memory, with the edits that let a thread do the same.

#include "Frontend/Lowering.h"

#include "IR/Walk.h"

#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

bool holdsPlainValues(const Type &T) {
  return T.From == Type::Vector && T.Is == Type::Container &&
         (T.Element->Plain || holdsPlainValues(*T.Element));
}

/// The construction that E is, whatever is wrapped around it.
const clang::CXXConstructExpr *constructionIn(const clang::Expr *E) {
  E = E->IgnoreImplicit();
  if (const auto *Cast = llvm::dyn_cast<clang::CXXFunctionalCastExpr>(E))
    return constructionIn(Cast->getSubExpr());
  const auto *Made = llvm::dyn_cast<clang::CXXConstructExpr>(E);
  return Made && Made->isElidable() ? constructionIn(Made->getArg(0)) : Made;
}

/// Has the device write Whole as Opening, the text from First to Last, and Closing.
void enclose(Expr &E, const Span &Whole, const std::string &Opening, const Span &First,
             const Span &Last, const std::string &Closing) {
  E.HostOnly = !Whole.editable() || !First.editable() || !Last.editable();
  E.DeviceEdits.push_back({Whole.Begin, First.Begin, Opening});
  E.DeviceEdits.push_back({Last.End, Whole.End, Closing});
  E.Header = "local";
}

void makeLocal(const Lowering &Lower, Expr &Made, const clang::CXXConstructExpr *E,
               const Span &Whole, const std::string &Prefix, const std::string &Name) {
  const auto Arguments = writtenArguments({E->getArgs(), E->getNumArgs()});
  const Span End{Whole.End, Whole.End, true};
  enclose(Made, Whole, Prefix + "cuport::local<" + Name + ">(",
          Arguments.empty() ? End : Lower.span(Arguments.front()->getSourceRange()),
          Arguments.empty() ? End : Lower.span(Arguments.back()->getSourceRange()), ").vector");
  if (Arguments.empty())
    Made.DeviceEdits = {{Whole.Begin, Whole.End, Made.DeviceEdits[0].Text + ").vector"}};
  Made.HostOnly |= Name.empty();
}

} // namespace

/// E, if it is `new T[n]` or `(T *)malloc(bytes)` for a plain T; otherwise null.
const Expr *Lowering::allocation(const clang::Expr *E) {
  const auto *New = llvm::dyn_cast<clang::CXXNewExpr>(E);
  const auto *Cast = llvm::dyn_cast<clang::ExplicitCastExpr>(E);
  const auto *Call =
      Cast ? llvm::dyn_cast<clang::CallExpr>(Cast->getSubExpr()->IgnoreParenImpCasts()) : nullptr;
  const clang::FunctionDecl *Callee = New    ? New->getOperatorNew()
                                      : Call ? Call->getDirectCallee()
                                             : nullptr;
  if (!Callee || !isLibrary(Callee) || !E->getType()->isPointerType() ||
      !(E->getType()->getPointeeType()->isScalarType() ||
        (Call && E->getType()->getPointeeType()->isObjectType())))
    return nullptr;
  std::vector<const clang::Expr *> Sizes;
  if (New && New->getArraySize() && New->getNumPlacementArgs() == 0 &&
      (!New->hasInitializer() || New->getInitializer()->isEvaluatable(Context) ||
       llvm::isa<clang::ImplicitValueInitExpr>(New->getInitializer())))
    Sizes = {New->getArraySize().value_or(nullptr)};
  else if (Call && llvm::is_contained({"malloc", "calloc"}, Callee->getNameAsString()))
    Sizes.assign(Call->arg_begin(), Call->arg_end());
  if (Sizes.empty())
    return nullptr;
  Expr *Result = make(Expr::Allocate, E);
  std::vector<std::string> Factors;
  for (const clang::Expr *Size : Sizes) {
    const Span Where = span(Size->getSourceRange());
    Result->Operands.push_back(value(Size));
    Result->HostOnly |= !Where.Exact;
    Factors.push_back(New ? Prog.quote(Where) : "(" + Prog.quote(Where) + ")");
  }
  if (!Result->HostOnly)
    Result->Name = llvm::join(Factors, " * ") +
                   (New ? "" : " / sizeof(" + declare(*Result->Ty->Element, "", Current) + ")");
  Result->Value = New ? static_cast<int64_t>(Result->Ty->Element->Size) : 1;
  Result->Named = &Prog.Variables.emplace_back(Variable{.Ty = type(Context.VoidTy),
                                                        .DeclaredAt = Result->Where.Begin,
                                                        .Owner = Current,
                                                        .IsAllocation = true});

  const Span First = span(Sizes.front()->getSourceRange()),
             Last = span(Sizes.back()->getSourceRange());
  enclose(*Result, New ? Result->Where : span(Call->getSourceRange()),
          New ? "cuport::new_array<" + declare(*Result->Ty->Element, "", Current) + ">("
              : "cuport::" + Callee->getNameAsString() + "(",
          First, Last, ")");
  const auto *Values =
      New ? llvm::dyn_cast_or_null<clang::InitListExpr>(New->getInitializer()) : nullptr;
  Result->HostOnly |= !Result->Ty->Element->Plain || (Values && Values->getNumInits() > 0);
  return Result;
}

/// `delete[]` or `free`.
const Expr *Lowering::deallocation(const clang::Expr *E) {
  const auto *Delete = llvm::dyn_cast<clang::CXXDeleteExpr>(E);
  const clang::Expr *Pointer =
      Delete ? Delete->getArgument() : llvm::cast<clang::CallExpr>(E)->getArg(0);
  if (const auto *Cast = llvm::dyn_cast<clang::ImplicitCastExpr>(Pointer);
      Cast && Cast->getCastKind() == clang::CK_BitCast)
    Pointer = Cast->getSubExpr();
  if (Delete && (!Delete->isArrayForm() || !Delete->getDestroyedType()->isScalarType() ||
                 !isLibrary(Delete->getOperatorDelete())))
    return nullptr;
  Expr *Result = make(Expr::Free, E, {value(Pointer)});
  Result->Name = Delete ? "delete[]" : "free";
  const Span Argument = span(Pointer->getSourceRange());
  enclose(*Result, Result->Where, Delete ? "cuport::delete_array(" : "cuport::free(", Argument,
          Argument, ")");
  return Result;
}

/// Whether making a Class from so many arguments may run code that is in no plain constructor.
static bool mayRunUnseenCode(const clang::CXXRecordDecl &Class, unsigned Arguments,
                             const clang::ASTContext &Context) {
  const auto Varies = [&](const clang::Expr *E) {
    return E && (E->isValueDependent() || !E->isEvaluatable(Context));
  };
  return llvm::any_of(Class.decls(), [&](const clang::Decl *D) {
    if (const auto *Member = llvm::dyn_cast<clang::FieldDecl>(D))
      return Arguments > 0 && Class.isAggregate() && Varies(Member->getInClassInitializer());
    const auto *Each = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(D->getAsFunction());
    return Each && Each->getMinRequiredArguments() <= Arguments &&
           (Each->getDescribedFunctionTemplate() ||
            llvm::any_of(Each->parameters().drop_front(std::min(Arguments, Each->getNumParams())),
                         [&](const clang::ParmVarDecl *P) {
                           return P->hasDefaultArg() &&
                                  Varies(P->hasUninstantiatedDefaultArg()
                                             ? P->getUninstantiatedDefaultArg()
                                             : P->getDefaultArg());
                         }));
  });
}

void Lowering::addConstruction(Expr &To, clang::QualType Element, unsigned Arguments) {
  const clang::CXXRecordDecl *Class = Context.getBaseElementType(Element)->getAsCXXRecordDecl();
  if (!Class)
    return;
  if (isLibrary(Class)) {
    const bool IsEmpty = Arguments == 0 && Class->getName() == "optional";
    for (const clang::QualType Part :
         type(Element)->From == Type::StdArray ? std::vector{elementOf(Element)} : partsOf(Element))
      if (!IsEmpty)
        addConstruction(To, Part, std::min(Arguments, 1U));
    return;
  }
  if (mayRunUnseenCode(*Class, Arguments, Context)) {
    Expr *Unknown = derive(Expr::Opaque, To.Ty, &To);
    Unknown->Name = "the construction of " + Class->getNameAsString();
    To.Operands.push_back(Unknown);
  }
  for (const clang::CXXConstructorDecl *Each : Class->ctors()) {
    if (Each->isTrivial() || !hasFinalBody(*Each) || Each->getMinRequiredArguments() > Arguments ||
        Each->getNumParams() < Arguments)
      continue;
    Operands Values;
    for (const Variable *Parameter : function(Each)->Parameters) {
      // The value of a pointer would be lost.
      Expr *Any = derive(Parameter->Ty->Plain ? Expr::Literal : Expr::Opaque, Parameter->Ty, &To);
      Any->Name = "the constructor of " + Class->getNameAsString();
      Values.push_back(Any);
    }
    To.Operands.push_back(callBack(Each, &To, Values));
  }
}

bool Lowering::addContents(Expr &To, llvm::ArrayRef<const clang::Expr *> Arguments,
                           clang::QualType Vector) {
  if (Arguments.empty())
    return true;
  const Type &Element = *type(elementOf(Vector)), &First = *type(Arguments[0]->getType());
  if (const auto *List =
          llvm::dyn_cast<clang::CXXStdInitializerListExpr>(Arguments[0]->IgnoreImplicit())) {
    const auto *Items = llvm::dyn_cast<clang::InitListExpr>(List->getSubExpr()->IgnoreImplicit());
    if (!Items || To.Is != Expr::Allocate || !Element.Plain)
      return false;
    Expr *Count = derive(Expr::Integer, type(Context.LongTy), &To);
    Count->Value = Items->getNumInits();
    To.Operands.push_back(Count);
    for (const clang::Expr *Item : Items->inits())
      To.Operands.push_back(value(Item));
    return true;
  }
  if (First.From == Type::Vector && Arguments.size() == 1 && Arguments[0]->isLValue()) {
    To.Operands.push_back(lvalue(Arguments[0]));
    return true;
  }
  if (First.isForward() && Arguments.size() == 2 && Element.Plain &&
      (First.Element->Bare == Element.Bare || (First.Element->isNumber() && Element.isNumber()))) {
    const Expr *Begin = value(Arguments[0]), *End = value(Arguments[1]);
    Expr *Count = derive(Expr::Binary, type(Context.LongTy), Begin, {End, Begin});
    Count->Operator = Op::Subtract;
    Count->Where.Exact = false;
    llvm::append_values(To.Operands, Count,
                        load(deref(within(Begin, End, /*WithLast=*/false), Arguments[0])));
    return isPure(*Count);
  }
  if (First.Is != Type::Integer || Arguments.size() > 2)
    return false;
  To.Operands.push_back(value(Arguments[0]));
  if (Arguments.size() == 1)
    addConstruction(To, elementOf(Vector), 0);
  else if (const Expr *Row = Element.Plain ? nullptr : vectorTemporary(Arguments[1]))
    To.Operands.push_back(Row);
  else
    To.Operands.push_back(Element.Plain ? value(Arguments[1]) : lvalue(Arguments[1]));
  return true;
}

Expr *Lowering::vectorConstruct(const clang::CXXConstructExpr *E) {
  Expr *Result = make(Expr::Allocate, E);
  Result->HostOnly = true;
  return holdsPlainValues(*Result->Ty) &&
                 addContents(*Result, writtenArguments({E->getArgs(), E->getNumArgs()}),
                             E->getType())
             ? Result
             : nullptr;
}

/// Empty if no name serves all instantiations.
std::string Lowering::vectorName(const clang::TypeLoc &Written, const Type &T) {
  const Span Where = span(Written.getSourceRange());
  if (Where.Exact && !Written.getType()->getContainedDeducedType() &&
      !llvm::StringRef(Prog.text(Where)).contains("complex"))
    return Prog.quote(Where);
  return Current->outermost().IsInstantiation ? "" : T.Bare->Name;
}

Expr *Lowering::vectorTemporary(const clang::Expr *E) {
  const clang::CXXConstructExpr *Made = constructionIn(E);
  const auto *Cast = llvm::dyn_cast<clang::CXXFunctionalCastExpr>(E->IgnoreImplicit());
  const auto *Object = llvm::dyn_cast_or_null<clang::CXXTemporaryObjectExpr>(Made);
  Expr *Result = Made && (Cast || Object) ? vectorConstruct(Made) : nullptr;
  if (Result)
    makeLocal(*this, *Result, Made, span(E->getSourceRange()), "",
              vectorName(
                  (Cast ? Cast->getTypeInfoAsWritten() : Object->getTypeSourceInfo())->getTypeLoc(),
                  *Result->Ty));
  return Result;
}

void Lowering::makeVector(Expr &Made, const clang::CXXConstructExpr *E) {
  const auto Arguments = writtenArguments({E->getArgs(), E->getNumArgs()});
  // An empty one needs no memory.
  Made.HostOnly = !Arguments.empty();
  const Span Whole = Made.Where;
  const Span First = Arguments.empty() ? Span() : span(Arguments[0]->getSourceRange());
  if (!Whole.editable() || !First.editable())
    return;
  const llvm::StringRef Before =
      llvm::StringRef(Prog.text(Whole.Begin, First.Begin)).rtrim("({ \t\r\n");
  const bool IsMember = Initialising && Initialising->getInit()->IgnoreImplicit() == E;
  if (Before.contains("_cast") || Before.starts_with('('))
    return;
  const bool NamesType =
      !Before.empty() && !Before.ends_with("vector") && !Before.contains("complex");
  makeLocal(*this, Made, E, Whole, IsMember ? Before.str() + "(" : "",
            IsMember                               ? "decltype(this->" + Before.str() + ")"
            : NamesType                            ? Before.str()
            : Current->outermost().IsInstantiation ? ""
                                                   : Made.Ty->Bare->Name);
  Made.DeviceEdits.back().Text += IsMember ? ")" : "";
}

std::string Lowering::referenceHead(const clang::DeclStmt *S, const clang::VarDecl *D) {
  // The new declaration has the type `auto`, which all its variables must share.
  if (!llvm::all_of(S->decls(), [&](const clang::Decl *Each) {
        const auto *Other = llvm::dyn_cast<clang::VarDecl>(Each);
        return Other && Other->getType() == D->getType();
      }))
    return "";
  return D != *S->decl_begin()             ? "&&"
         : D->getType().isConstQualified() ? "const auto&& "
                                           : "auto&& ";
}

const Expr *Lowering::localVector(const clang::DeclStmt *S, const clang::VarDecl *D) {
  const clang::CXXConstructExpr *Made = D->getInit() ? constructionIn(D->getInit()) : nullptr;
  Expr *Result = Made ? vectorConstruct(Made) : nullptr;
  const std::string Head = referenceHead(S, D);
  if (!Result || Head.empty())
    return Result;
  const bool IsFirst = D == *S->decl_begin();
  makeLocal(*this, *Result, Made,
            span({IsFirst ? S->getBeginLoc() : D->getLocation(), D->getEndLoc()}),
            Head + D->getNameAsString() + " = ",
            vectorName(D->getTypeSourceInfo()->getTypeLoc(), *Result->Ty));
  return Result;
}

const Expr *Lowering::resizeCall(const clang::CallExpr *E, const Expr *Vector,
                                 const std::string &Name) {
  Expr *Result = make(Expr::Resize, E, {Vector});
  Result->Name = Name;
  Result->IsLValue = false;
  const auto Arguments = writtenArguments({E->getArgs(), E->getNumArgs()});
  return holdsPlainValues(*Vector->Ty) &&
                 addContents(*Result,
                             llvm::ArrayRef(Arguments).drop_front(Name == "operator=" ? 1 : 0),
                             llvm::cast<clang::CXXMethodDecl>(E->getDirectCallee())
                                 ->getFunctionObjectParameterType())
             ? Result
             : nullptr;
}

} // namespace cuport
