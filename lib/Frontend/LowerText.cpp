// Lowers what reads a whole string. The library's versions call the host's C library, so the device
// goes through `cuport::text`.

#include "Frontend/Lowering.h"

#include "IR/Walk.h"

namespace cuport {
namespace {

bool isText(const Type &T) {
  return T.Is == Type::Container && T.Element->Bare->Name == "char" &&
         (T.From == Type::String || llvm::StringRef(T.Bare->Name).contains("string_view"));
}

void throughText(Expr &E, const Span &Operand) {
  E.HostOnly |= !Operand.Exact;
  E.DeviceEdits.push_back({Operand.Begin, Operand.End, "cuport::text(", /*Wraps=*/true});
  E.Header = "text";
}

} // namespace

const Expr *Lowering::textView(const clang::CallExpr *E) {
  const Expr *Whole = lvalue(objectOf(E));
  if (!isText(*Whole->Ty))
    return nullptr;
  Expr *Result =
      make(Expr::Window, E, {Whole, derive(Expr::Integer, type(Context.getSizeType()), Whole)});
  throughText(*Result, Whole->Where);
  return Result;
}

const Expr *Lowering::textOfLiteral(const clang::CXXConstructExpr *E) {
  const auto *Literal = E->getNumArgs() == 1
                            ? llvm::dyn_cast<clang::StringLiteral>(E->getArg(0)->IgnoreImpCasts())
                            : nullptr;
  if (!Literal || !isText(*type(E->getType())))
    return nullptr;
  const Expr *First = value(E->getArg(0));
  Expr *Length = derive(Expr::Integer, type(Context.getSizeType()), First);
  Length->Value = static_cast<int64_t>(Literal->getString().split('\0').first.size());
  Expr *Result = make(Expr::Window, E, {First, Length});
  throughText(*Result, First->Where);
  return Result;
}

/// A read of any of the characters of Holder; null if Holder cannot be evaluated twice.
const Expr *Lowering::anyCharacter(const clang::Expr *Holder) {
  const Expr *Whole = lvalue(Holder);
  Expr *Data = dataOf(Whole), *Size = sizeOf(Whole);
  Data->NeedsView = Size->NeedsView = false;
  Expr *End = derive(Expr::Binary, Data->Ty, Size, {Data, Size});
  End->Operator = Op::Add;
  return isPure(*Whole) ? load(deref(within(Data, End, /*WithLast=*/false), Holder)) : nullptr;
}

const Expr *Lowering::textSearch(const clang::CXXMemberCallExpr *E) {
  const clang::Expr *Holder = objectOf(E);
  const Expr *Read = isText(*type(Holder->getType())) && E->getArg(0)->getType()->isCharType()
                         ? anyCharacter(Holder)
                         : nullptr;
  if (!Read)
    return nullptr;
  Expr *Result = make(Expr::Math, E, {Read});
  Result->Name = "is found";
  for (const clang::Expr *Argument : E->arguments())
    Result->Operands.push_back(value(Argument));
  throughText(*Result, span(Holder->getSourceRange()));
  return Result;
}

/// A view's `substr`, as a window that ends anywhere up to the end of the view.
const Expr *Lowering::textPart(const clang::CXXMemberCallExpr *E) {
  const clang::Expr *Holder = objectOf(E);
  if (const Type &T = *type(Holder->getType()); !isText(T) || T.From == Type::String)
    return nullptr;
  const Expr *Whole = lvalue(Holder), *From = value(E->getArg(0));
  if (!isPure(*Whole) || !isPure(*From))
    return nullptr;
  Expr *Data = dataOf(Whole), *Size = sizeOf(Whole);
  Data->NeedsView = Size->NeedsView = false;
  const auto Combine = [&](Op Operator, const Type *T, const Expr *A, const Expr *B) {
    Expr *Both = derive(Expr::Binary, T, Whole, {A, B});
    Both->Operator = Operator;
    return Both;
  };
  const Expr *First = Combine(Op::Add, Data->Ty, Data, From);
  const Expr *Last = within(First, Combine(Op::Add, Data->Ty, Data, Size), /*WithLast=*/true);
  const Expr *Length = Combine(Op::Subtract, type(Context.getPointerDiffType()), Last, First);
  if (!E->getArg(1)->isDefaultArgument())
    Length = then(value(E->getArg(1)), Length);
  Expr *Result = make(Expr::Window, E, {First, Length});
  Result->MayFail = true;
  throughText(*Result, span(Holder->getSourceRange()));
  return Result;
}

const Expr *Lowering::textComparison(const clang::Expr *E, const clang::Expr *Left,
                                     const clang::Expr *Right) {
  const std::array Sides = {Left->IgnoreUnlessSpelledInSource(),
                            Right->IgnoreUnlessSpelledInSource()};
  const auto HoldsText = [&](const clang::Expr *Side) { return isText(*type(Side->getType())); };
  if (!E->getType()->isBooleanType() || llvm::none_of(Sides, HoldsText) ||
      !llvm::all_of(Sides, [&](const clang::Expr *Side) {
        return HoldsText(Side) || llvm::isa<clang::StringLiteral>(Side);
      }))
    return nullptr;
  Expr *Result = make(Expr::Math, E);
  Result->Name = "is in order";
  for (const clang::Expr *Side : Sides) {
    throughText(*Result, span(Side->getSourceRange()));
    if (!HoldsText(Side))
      continue;
    Result->Operands.push_back(anyCharacter(Side));
    if (!Result->Operands.back())
      return nullptr;
  }
  return Result;
}

} // namespace cuport
