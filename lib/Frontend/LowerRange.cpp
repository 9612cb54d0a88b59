// Lowers the algorithms that a thread runs on a range by itself. Each becomes what it does to an
// element somewhere in the range, and the device calls the runtime's version.

#include "Frontend/Lowering.h"

#include "IR/Walk.h"

namespace cuport {
namespace {

/// The functions of the user's that `a < b` may call for values of a class.
std::vector<const clang::FunctionDecl *> lessOperators(const clang::CXXRecordDecl &Class,
                                                       const clang::ASTContext &Context) {
  const clang::DeclarationName Name = Context.DeclarationNames.getCXXOperatorName(clang::OO_Less);
  std::vector<const clang::FunctionDecl *> Found;
  for (const clang::DeclContext *Scope :
       {static_cast<const clang::DeclContext *>(&Class), Class.getEnclosingNamespaceContext()})
    for (const clang::NamedDecl *Each : Scope->lookup(Name))
      if (const auto *F = llvm::dyn_cast<clang::FunctionDecl>(Each);
          F && hasFinalBody(*F) &&
          F->parameters().back()->getType().getNonReferenceType()->getAsCXXRecordDecl() == &Class)
        Found.push_back(F);
  return Found;
}

/// The functions that a call of the object or function Less may be.
std::vector<const clang::FunctionDecl *> calleesOf(const clang::Expr &Less,
                                                   const clang::ASTContext &Context) {
  const clang::CXXRecordDecl *Class = Less.getType()->getAsCXXRecordDecl();
  std::vector<const clang::FunctionDecl *> Found;
  if (!Class)
    Found = {llvm::dyn_cast_or_null<clang::FunctionDecl>(Less.getReferencedDeclOfCallee())};
  else
    for (const clang::NamedDecl *Each :
         Class->lookup(Context.DeclarationNames.getCXXOperatorName(clang::OO_Call))) {
      if (const auto *Generic = llvm::dyn_cast<clang::FunctionTemplateDecl>(Each))
        llvm::append_range(Found, Generic->specializations());
      else
        Found.push_back(llvm::dyn_cast<clang::FunctionDecl>(Each));
    }
  llvm::erase_if(Found, [](const clang::FunctionDecl *F) {
    return !F || !hasFinalBody(*F) || F->getNumParams() != 2;
  });
  return Found;
}

void callOwnVersion(Expr &Call, const Span &Called, llvm::StringRef Name) {
  Call.HostOnly = !Called.editable();
  Call.DeviceEdits = {{Called.Begin, Called.End, "cuport::" + Name.str()}};
  Call.Header = "algorithm";
}

} // namespace

const Expr *Lowering::within(const Expr *First, const Expr *Last, bool WithLast) {
  Expr *Result = derive(Expr::Within, First->Ty, First, {First, Last});
  Result->Value = WithLast;
  Result->Where.Exact = false;
  return Result;
}

const Expr *Lowering::then(const Expr *First, const Expr *Second) {
  Expr *Both = derive(Expr::Binary, Second->Ty, Second, {First, Second});
  Both->Operator = Op::Comma;
  return Both;
}

Expr *Lowering::callBack(const clang::FunctionDecl *Callee, const Expr *Near,
                         const Operands &Arguments) {
  Expr *Result = derive(Expr::Call, type(Callee->getReturnType()), Near);
  Result->Callee = function(Callee);
  Result->FixedArguments = true;
  Result->Where.Exact = false;
  for (const auto &[Parameter, Argument] : llvm::zip(Result->Callee->Parameters, Arguments)) {
    const Expr *Given = Parameter->Ty->Bare == Argument->Ty->Bare
                            ? Argument
                            : derive(Expr::Cast, Parameter->Ty, Argument, {load(Argument)});
    Result->Operands.push_back(!Parameter->IsReference ? load(Given)
                               : Given->IsLValue
                                   ? Given
                                   : derive(Expr::Temporary, Given->Ty, Given, {Given}));
  }
  return Result;
}

const Expr *Lowering::comparison(const clang::Expr *Less, clang::QualType Element, const Expr *Left,
                                 const Expr *Right) {
  const Expr *Result = then(load(Left), load(Right));
  const bool AreNumbers = Left->Ty->isNumber() && Right->Ty->isNumber();
  const clang::CXXRecordDecl *Class = (Less ? Less->getType() : Element)->getAsCXXRecordDecl();
  if (Class ? isLibrary(Class) : !Less) {
    if (Less)
      return AreNumbers && llvm::is_contained({"less", "greater"}, Class->getName()) ? Result
                                                                                     : nullptr;
    const bool ArePairs =
        Class && Class->getName() == "pair" && Left->Ty->Bare == Right->Ty->Bare &&
        llvm::all_of(Left->Ty->Fields, [](const Field *F) { return F->Ty->isNumber(); });
    return AreNumbers || ArePairs ? Result : nullptr;
  }

  const auto Callees = Less ? calleesOf(*Less, Context) : lessOperators(*Class, Context);
  for (const clang::FunctionDecl *Callee : Callees) {
    Operands Arguments = {Left, Right};
    const std::vector<Variable *> &Parameters = function(Callee)->Parameters;
    if (Parameters.size() == 3)
      Arguments.insert(Arguments.begin(), lvalue(Less));
    // Values of one type are compared either way round.
    const auto Fits = [&] {
      return llvm::all_of(llvm::zip(Parameters, Arguments), [](const auto &Each) {
        const Type &Wanted = *std::get<0>(Each)->Ty, &Given = *std::get<1>(Each)->Ty;
        return Wanted.Bare == Given.Bare || (Wanted.isNumber() && Given.isNumber());
      });
    };
    for (int Turn = 0; Turn < 2; ++Turn) {
      if (!Fits())
        return nullptr;
      Result = then(Result, callBack(Callee, Left, Arguments));
      if (Left->Ty->Bare != Right->Ty->Bare)
        break;
      std::swap(Arguments.end()[-1], Arguments.end()[-2]);
    }
  }
  return Callees.empty() ? nullptr : Result;
}

/// `std::min` or `std::max` of two records.
const Expr *Lowering::extremeOfRecords(const clang::CallExpr *E, llvm::StringRef Name) {
  const auto *Named = llvm::dyn_cast<clang::DeclRefExpr>(E->getCallee()->IgnoreParenImpCasts());
  if (Name == "clamp" || E->getNumArgs() != 2 || !E->isGLValue() || !type(E->getType())->Plain ||
      !Named || Named->hasExplicitTemplateArgs())
    return nullptr;
  const Expr *Left = lvalue(E->getArg(0)), *Right = lvalue(E->getArg(1));
  const Expr *Compared =
      isPure(*Left) && isPure(*Right) ? comparison(nullptr, E->getType(), Left, Right) : nullptr;
  if (!Compared)
    return nullptr;
  Expr *Result = make(Expr::Temporary, E, {then(Compared, derive(Expr::Literal, Left->Ty, Left))});
  callOwnVersion(*Result, span(E->getCallee()->getSourceRange()), Name);
  return Result;
}

const Expr *Lowering::rangeCall(const clang::CallExpr *E, llvm::StringRef Name, bool OfContainer) {
  const bool Searches = Name == "lower_bound" || Name == "upper_bound" || Name == "binary_search";
  const bool HasMiddle = llvm::is_contained({"nth_element", "partial_sort", "rotate"}, Name);
  // The device runs the library's own versions of these, which are constexpr from C++20.
  const bool Borrowed = llvm::is_contained(
      {"nth_element", "partial_sort", "unique", "make_heap", "push_heap", "pop_heap", "sort_heap"},
      Name);
  // In `std::ranges::sort(v)` the function object and the container stand where the iterators
  // would.
  const unsigned Fixed = Searches || HasMiddle ? 3 : 2;
  const size_t Written = writtenArguments({E->getArgs(), E->getNumArgs()}).size();
  if ((!Searches && !Borrowed &&
       !llvm::is_contained({"sort", "stable_sort", "reverse", "rotate"}, Name)) ||
      Written < Fixed || (OfContainer && (Borrowed || HasMiddle || Written > Fixed + 1)))
    return nullptr;
  clang::QualType Iterator = E->getArg(OfContainer)->getType();
  const Expr *First = nullptr, *Second = nullptr;
  if (OfContainer) {
    const Type &Whole = *type(Iterator);
    if (Whole.Is != Type::Container || Whole.From == Type::String || !Whole.Element->Plain ||
        !(E->getArg(1)->isLValue() || Whole.From == Type::StdSpan))
      return nullptr;
    Iterator = Context.getPointerType(elementOf(Iterator));
    const Expr *Container = lvalue(E->getArg(1));
    First = dataOf(Container);
    Expr *End = derive(Expr::Binary, First->Ty, First, {First, sizeOf(Container)});
    End->Operator = Op::Add;
    Second = End;
  } else if (type(Iterator)->isForward() && type(Iterator)->Element->Plain) {
    First = value(E->getArg(0));
    Second = value(E->getArg(1));
  } else {
    return nullptr;
  }
  const Expr *Last = HasMiddle ? value(E->getArg(2)) : Second;
  const auto Element = [&] { return deref(within(First, Last, /*WithLast=*/false), E); };
  const Expr *Left = Element(), *Right = Searches ? lvalue(E->getArg(2)) : Element();
  if (!isPure(*Left) || !isPure(*Right) || !isPure(*Second) ||
      (Name == "unique" && !Left->Ty->isNumber()))
    return nullptr;
  const Expr *Compared =
      Name == "reverse" || Name == "rotate"
          ? load(Left)
          : comparison(
                Written > Fixed ? E->getArg(Fixed) : nullptr,
                (Iterator->isPointerType() ? Iterator : elementOf(Iterator))->getPointeeType(),
                Name == "upper_bound" ? Right : Left, Name == "upper_bound" ? Left : Right);
  if (!Compared)
    return nullptr;

  if (HasMiddle)
    Compared = then(Second, Compared);
  const Expr *Outcome =
      Name == "binary_search" ? make(Expr::Literal, E) : within(First, Last, /*WithLast=*/true);
  if (!Searches) {
    const Expr *Moved = derive(Expr::Assign, Left->Ty, Left, {Left, load(Right)});
    Outcome = E->getType()->isVoidType() ? Moved : then(Moved, Outcome);
  }
  Expr *Result = make(Expr::Binary, E, {Compared, Outcome});
  Result->Operator = Op::Comma;
  if (Name == "unique") {
    Result->HostOnly = !Context.getLangOpts().CPlusPlus20;
    return Result;
  }
  callOwnVersion(*Result, span((OfContainer ? E->getArg(0) : E->getCallee())->getSourceRange()),
                 (OfContainer ? "ranges::" : "") + Name.str());
  Result->HostOnly |= Borrowed && !Context.getLangOpts().CPlusPlus20;
  Result->MayFail = Name == "sort" && (Written > Fixed || !Left->Ty->isIntegral());
  return Result;
}

} // namespace cuport
