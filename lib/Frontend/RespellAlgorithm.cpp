// Writes out the standard algorithms, on contiguous ranges, as the loops that they are.

#include "Frontend/Respell.h"
#include "llvm/ADT/StringSwitch.h"

namespace cuport {
namespace {

class AlgorithmWriter {
public:
  explicit AlgorithmWriter(Expansion &Out)
      : Out(Out), Lower(Out.Lower), Index(Out.local("i")),
        Arguments(Out.Call.arg_begin(), Out.Call.arg_end()) {
    // An execution policy only allows what the port does anyway.
    if (!Arguments.empty() &&
        llvm::StringRef(Lower.type(Arguments[0]->getType())->Name).ends_with("_policy"))
      Arguments.erase(Arguments.begin());
  }

  /// An algorithm of std::ranges, on a whole container and with no projection.
  void writeRanged(llvm::StringRef Name) {
    const size_t Others = llvm::StringSwitch<size_t>(Name)
                              .Cases({"for_each", "fill", "copy", "count", "count_if", "find",
                                      "find_if", "any_of", "all_of", "none_of", "min_element",
                                      "max_element", "minmax_element", "min", "max"},
                                     1)
                              .Cases({"transform", "copy_if"}, 2)
                              .Default(0);
    Arguments = writtenArguments(llvm::ArrayRef(Arguments).drop_front());
    if (Others == 0 || Arguments.empty() || count() > Others + 1)
      return;
    Range = Arguments[0]->IgnoreImpCasts();
    const Type &T = typeOf(0);
    if (!Range->isLValue() || callsUser(Range) || (T.Is != Type::Container && T.Is != Type::Array))
      return;
    Arguments.insert(Arguments.begin(), Range);
    const bool IsValue = Name == "min" || Name == "max";
    write(IsValue ? Name.str() + "_element" : Name.str());
    if (IsValue)
      Out.Value = "(*" + Out.Value + ")";
    Out.Valid &= !IsValue || T.Element->isNumber();
  }

  void write(llvm::StringRef Name) {
    if (Arguments.size() < 2 || !isContiguous(0) ||
        llvm::any_of(Arguments, std::not_fn(isRepeatable)))
      return;
    Counted = Name.consume_back("_n");
    Out.Writes = !writeFold(Name);
    if (Out.Writes)
      writeStore(Name);
  }

private:
  size_t count() const { return Arguments.size(); }
  const Type &typeOf(size_t I) const { return *Lower.type(Arguments[I]->getType()); }
  bool isContiguous(size_t I) const {
    return (Range && I < 2) || typeOf(I).isForward() || reversedContainer(I);
  }
  const Type &elementType() const { return *typeOf(0).Element; }

  /// The container of `v.begin()` or `std::begin(v)`, given "begin"; otherwise null.
  static const clang::Expr *containerOf(const clang::Expr *E, llvm::StringRef End) {
    const auto *Call = llvm::dyn_cast<clang::CallExpr>(E->IgnoreUnlessSpelledInSource());
    const std::string Name =
        Call && Call->getDirectCallee() ? Call->getDirectCallee()->getNameAsString() : "";
    if (Name != End && Name != "c" + End.str())
      return nullptr;
    const auto *Member = llvm::dyn_cast<clang::CXXMemberCallExpr>(Call);
    const clang::Expr *Object =
        (Member ? Member->getImplicitObjectArgument() : Call->getArg(0))->IgnoreImpCasts();
    return Object->isLValue() && !Object->getType()->isPointerType() ? Object : nullptr;
  }

  /// Whether S calls the user's code, which must happen once.
  bool callsUser(const clang::Stmt *S) const {
    const auto *Call = llvm::dyn_cast<clang::CallExpr>(S);
    return (Call && (!Call->getDirectCallee() || !Lower.isLibrary(Call->getDirectCallee()))) ||
           llvm::any_of(S->children(),
                        [&](const clang::Stmt *Child) { return Child && callsUser(Child); });
  }

  /// The iterator at I, to be written as often as needed.
  Draft iterator(size_t I) {
    if (Range && I < 2)
      return (I == 0 ? "std::begin(" : "std::end(") + Out.copy(Range) + ")";
    if (!callsUser(Arguments[I]))
      return Out.operand(Arguments[I]);
    // A range that is both read and written must be seen to be one.
    std::string &Name = Named[Lower.Prog.quote(Lower.span(Arguments[I]->getSourceRange()))];
    if (Name.empty())
      Name = keep(I, I == 1 ? "last" : "first", "const auto ");
    return Name;
  }

  const clang::Expr *wholeContainer(size_t I) const {
    if (Range && I == 0)
      return Range;
    const clang::Expr *Whole =
        callsUser(Arguments[I]) ? nullptr : containerOf(Arguments[I], "begin");
    const Type *T = Whole ? Lower.type(Whole->getType()) : nullptr;
    return T && (T->Is == Type::Container || T->Is == Type::Array) ? Whole : nullptr;
  }

  /// The container whose `rbegin()` is argument I, or null.
  const clang::Expr *reversedContainer(size_t I) const {
    const clang::Expr *Whole =
        callsUser(Arguments[I]) ? nullptr : containerOf(Arguments[I], "rbegin");
    return Whole && typeOf(I).Reversed && Lower.type(Whole->getType())->Is == Type::Container
               ? Whole
               : nullptr;
  }

  Draft at(size_t I, const Draft &Position) {
    Out.Valid &= isContiguous(I);
    if (const clang::Expr *Backwards = reversedContainer(I))
      return Out.operand(Backwards) + "[" + Out.operand(Backwards) + ".size() - 1 - (" + Position +
             ")]";
    const clang::Expr *Whole = wholeContainer(I);
    return (Whole ? Out.operand(Whole) : iterator(I)) + "[" + Position + "]";
  }
  Draft at(size_t I) { return at(I, Index); }

  /// Adds the loop, around one statement or several.
  void loop(const std::vector<Draft> &Body, const char *First = "0") {
    const clang::Expr *Backwards = reversedContainer(0),
                      *Whole = Backwards ? Backwards : wholeContainer(0);
    const clang::Expr *Ended = Range     ? Range
                               : Counted ? nullptr
                                         : containerOf(Arguments[1], Backwards ? "rend" : "end");
    const auto Text = [&](const clang::Expr *E) {
      return Lower.Prog.text(Lower.span(E->getSourceRange()));
    };
    const bool IsAll =
        Whole && Ended && Text(Whole) == Text(Ended) && !Whole->getType()->isArrayType();
    Draft Length = IsAll ? Out.operand(Whole) + ".size()" : Out.copy(Arguments[1]);
    if (!IsAll) {
      const std::string Name = Out.fresh("length");
      if (!Counted) {
        const Draft Start = iterator(0);
        Length = iterator(1) + " - " + Start;
      }
      Out.Statements.push_back("const long " + Name + " = " + Length + ";");
      Length = Name;
    }
    Draft Loop = (IsAll ? "for (std::size_t " : "for (long ") + Index + " = " + First + "; " +
                 Index + " < " + Length + "; ++" + Index + ")" + (Body.size() > 1 ? " {" : "");
    for (const Draft &Line : Body)
      Loop = Loop + " " + Line;
    Out.Statements.push_back(Loop + (Body.size() > 1 ? " }" : ""));
  }

  /// Names the value of argument I, as the call would have.
  std::string keep(size_t I, const char *Name, const char *Type = "auto ") {
    std::string Own = Out.fresh(Name);
    Out.Statements.push_back(Type + Own + " = " + Out.copy(Arguments[I]) + ";");
    return Own;
  }

  std::string declareZero(const std::string &Type, const char *Name) {
    std::string Own = Out.fresh(Name);
    Out.Statements.emplace_back(Type + " " + Own + " = 0;");
    return Own;
  }

  std::string valueType() const {
    Type Plain = elementType();
    Plain.Const = false;
    return declare(Plain, "");
  }

  /// The operator that argument I is the library's functor for, if it works in the type T.
  std::string symbolOf(size_t I, const Type &T) const {
    const auto *D = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(
        Arguments[I]->getType()->getAsCXXRecordDecl());
    const Type *Works = D && D->isInStdNamespace() &&
                                D->getTemplateArgs()[0].getKind() == clang::TemplateArgument::Type
                            ? Lower.type(D->getTemplateArgs()[0].getAsType())
                            : nullptr;
    if (!Works || (Works->Is != Type::Void && Works->Bare != T.Bare))
      return "";
    for (const auto &[Name, Symbol] : {std::pair("plus", "+"),
                                       {"minus", "-"},
                                       {"multiplies", "*"},
                                       {"divides", "/"},
                                       {"less", "<"},
                                       {"greater", ">"},
                                       {"bit_or", "|"},
                                       {"bit_and", "&"},
                                       {"bit_xor", "^"}})
      if (D->getName() == Name)
        return Symbol;
    return "";
  }

  Draft apply(size_t I, const Draft &Value) {
    return Out.callable(Arguments[I], "op") + "(" + Value + ")";
  }

  Draft apply(size_t I, const Draft &Left, const Draft &Right) {
    const std::string Symbol = symbolOf(I, elementType());
    return Symbol.empty() ? apply(I, Left + ", " + Right) : Left + (" " + Symbol + " ") + Right;
  }

  /// The same with the expression of a one-line lambda in view, where its order matters to the
  /// port.
  Draft inlined(size_t I, const Draft &Left, const Type &LeftType, const Draft &Right,
                const Type &RightType) {
    if (const std::string Symbol = symbolOf(I, LeftType); !Symbol.empty())
      return Left + (" " + Symbol + " ") + Right;
    const clang::LambdaExpr *Lambda = asLambda(Arguments[I]);
    const clang::CompoundStmt *Body = Lambda ? Lambda->getCompoundStmtBody() : nullptr;
    const auto *Return =
        Body && Body->size() == 1 ? llvm::dyn_cast<clang::ReturnStmt>(Body->body_front()) : nullptr;
    const clang::Expr *Value = Return ? Return->getRetValue() : nullptr;
    if (!Value || Lambda->getCallOperator()->getNumParams() != 2 ||
        llvm::any_of(Lambda->captures(),
                     [&](const clang::LambdaCapture &C) { return Lambda->isInitCapture(&C); }) ||
        !(Value->isTypeDependent() || isRepeatable(Value)) ||
        (Lambda->hasExplicitResultType() && Value != Value->IgnoreImpCasts()))
      return apply(I, Left + ", " + Right);
    const auto Stands = [&](unsigned Position, const Draft &Value, const Type &Given) {
      const clang::QualType Written = Lambda->getCallOperator()->getParamDecl(Position)->getType();
      const Type &Taken = *Lower.type(Written);
      return Written->isDependentType() || Taken.Bare == Given.Bare
                 ? Value
                 : "static_cast<" + Taken.Name + ">(" + Value + ")";
    };

    const auto Parameters = Lambda->getCallOperator()->parameters();
    return Out.copy(Value, {{Parameters[0], Stands(0, Left, LeftType)},
                            {Parameters[1], Stands(1, Right, RightType)}});
  }

  /// Folds Term into the initial value at Init, by the operation at Operation if there is one.
  void fold(size_t Init, size_t Operation, const Draft &Term, bool IsElement = false) {
    const std::string Total =
        Init < count() ? keep(Init, "total") : declareZero(valueType(), "total");
    const Type &T = Init < count() ? typeOf(Init) : elementType();
    Out.Valid &= T.isNumber() || T.Is == Type::Complex ||
                 (T.Is == Type::Record && T.Plain && Init < count());
    const std::string Symbol = Operation < count() ? symbolOf(Operation, T) : "+";
    const std::string Own = Out.local("term");
    if (!Symbol.empty() && T.Is == Type::Record)
      loop({Total + " = " + Total + " " + Symbol + " " + Term + ";"});
    else if (!Symbol.empty())
      loop({Total + " " + Symbol + "= " + Term + ";"});
    else if (IsElement)
      loop({Total + " = " + inlined(Operation, Total, T, Term, elementType()) + ";"});
    else
      loop({"const auto " + Own + " = " + Term + ";",
            Total + " = " + inlined(Operation, Total, T, Own, Type()) + ";"});
    Out.Value = Total;
  }

  /// Returns an iterator to the first extreme element, or with Last to the last.
  Draft findExtreme(bool Greatest, bool Last = false) {
    const std::string Best = declareZero("long", Greatest ? "largest" : "smallest");
    const Draft Low = Greatest ? at(0, Best) : at(0), High = Greatest ? at(0) : at(0, Best);
    Out.Valid &= !Last || (count() == 2 && elementType().isNumber());
    loop({"if (" +
          (count() == 2 ? Low + (Last ? " <= " : " < ") + High
                        : inlined(2, Low, elementType(), High, elementType())) +
          (") " + Best + " = " + Index + ";")},
         "1");
    return iterator(0) + (" + " + Best);
  }

  void search(llvm::StringRef Name) {
    Out.Valid &=
        count() == 3 &&
        llvm::is_contained({"find", "find_if", "any_of", "all_of", "none_of", "equal"}, Name);
    if (!Out.Valid)
      return;
    const Draft Test = Name == "equal"  ? "!(" + at(0) + " == " + at(2) + ")"
                       : Name == "find" ? at(0) + (" == " + keep(2, "value", "const auto "))
                                        : (Name == "all_of" ? "!" : "") + apply(2, at(0));
    const std::string Found = Out.fresh("found");
    Out.Statements.emplace_back("long " + Found + " = -1;");
    loop({"if (" + Test + (") { " + Found + " = " + Index + "; break; }")});
    Out.Value = !Name.starts_with("find") ? "(" + Found + (Name == "any_of" ? " >= 0)" : " < 0)")
                                          : "(" + Found + " < 0 ? " + iterator(1) + " : " +
                                                iterator(0) + (" + " + Found + ")");
  }

  /// The algorithms that only read. False if Name is not one of them.
  bool writeFold(llvm::StringRef Name) {
    const bool OfTwo = Name == "inner_product" || (Name == "transform_reduce" && count() != 5);
    if (Name == "accumulate" || Name == "reduce") {
      fold(2, 3, at(0), /*IsElement=*/true);
    } else if (OfTwo) {
      fold(3, 4, count() == 6 ? "(" + apply(5, at(0), at(2)) + ")" : at(0) + " * " + at(2));

    } else if (Name == "transform_reduce") {
      fold(2, 3, apply(4, at(0)));

    } else if (Name == "count" || Name == "count_if") {
      const Draft Test =
          Name == "count" ? at(0) + (" == " + keep(2, "value", "const auto ")) : apply(2, at(0));
      const std::string Count = declareZero("long", "count");
      loop({"if (" + Test + (") ++" + Count + ";")});
      Out.Value = Count;
    } else if (Name == "find" || Name == "find_if" || Name == "equal" || Name.ends_with("_of")) {
      search(Name);
    } else if (Name == "min_element" || Name == "max_element") {
      Out.Value = "(" + findExtreme(Name == "max_element") + ")";
    } else if (Name == "minmax_element") {
      const Draft Smallest = findExtreme(/*Greatest=*/false);
      Out.Value = (Range ? "std::ranges::minmax_element_result<decltype(" + iterator(0) + ")>{"
                         : "std::make_pair(") +
                  Smallest + ", " + findExtreme(/*Greatest=*/true, /*Last=*/true) +
                  (Range ? "}" : ")");
    } else {
      return false;
    }
    return true;
  }

  /// Writes Value to the output iterator at I.
  Draft put(size_t I, const Draft &Value) {
    const auto *Call = llvm::dyn_cast<clang::CallExpr>(Arguments[I]->IgnoreUnlessSpelledInSource());
    if (Call && Call->getDirectCallee() &&
        Call->getDirectCallee()->getNameAsString() == "back_inserter" && !callsUser(Call))
      return Out.operand(Call->getArg(0)) + ".push_back(" + Value + ");";
    return at(I) + " = " + Value + ";";
  }

  /// A scan by any operation, whose first result is the first element.
  void writeRecurrence(size_t Operation) {
    Out.Valid &=
        isContiguous(2) && !reversedContainer(0) && typeOf(2).Element->Bare == elementType().Bare;
    if (!Out.Valid)
      return;
    const Draft Start = iterator(0);
    Out.Statements.push_back("if (" + Start + " != " + iterator(1) + ") " + at(2, "0") + " = " +
                             at(0, "0") + ";");
    loop({put(2, inlined(Operation, at(2, Index + " - 1"), elementType(), at(0), elementType()))},
         "1");
  }

  void writeScan(llvm::StringRef Name) {
    const bool Exclusive = Name.contains("exclusive"), Transforms = Name.starts_with("transform");
    const size_t Operation = Exclusive ? 4 : 3, Init = Exclusive ? 3 : 4 + Transforms;
    const Type &T = Init < count() ? typeOf(Init) : elementType();
    if (Operation + 1 == count() && !Exclusive && !Transforms && T.isNumber() &&
        symbolOf(Operation, T) != "+")
      return writeRecurrence(Operation);
    Out.Valid &= T.isNumber() && (Operation >= count() || symbolOf(Operation, T) == "+") &&
                 (!Transforms || Init < count());
    const Draft Term = Transforms ? apply(Operation + 1, at(0)) : at(0);
    const std::string Running = Init < count() ? keep(Init, "running")
                                               : declareZero(valueType(), "running"),
                      Own = Out.local("term");
    if (Exclusive)
      loop({"const auto " + Own + " = " + Term + ";", put(2, Running),
            Running + " += " + Own + ";"});
    else
      loop({Running + " += " + Term + ";", put(2, Running)});
  }

  void writeStore(llvm::StringRef Name) {
    if (Name == "for_each") {
      loop({apply(2, at(0)) + ";"});
    } else if (Name == "transform") {
      loop({count() == 4 ? put(2, apply(3, at(0))) : put(3, apply(4, at(0), at(2)))});
    } else if (Name == "fill") {
      loop({put(0, keep(2, "value", "const auto "))});
    } else if (Name == "replace_if") {
      const std::string Value = keep(3, "value", "const auto ");
      loop({"if (" + apply(2, at(0)) + ") " + put(0, Value)});
    } else if (Name == "replace" && count() == 4) {
      // The call takes both by reference, so an element could change on the way.
      Out.Valid &= llvm::none_of(llvm::drop_begin(Arguments, 2), [](const clang::Expr *Each) {
        const auto *Named = llvm::dyn_cast<clang::DeclRefExpr>(Each->IgnoreParenImpCasts());
        return Each->IgnoreParenImpCasts()->isLValue() &&
               (!Named || Named->getDecl()->getType()->isReferenceType());
      });
      const std::string Old = keep(2, "old", "const auto "), New = keep(3, "value", "const auto ");
      loop({"if (" + at(0) + (" == " + Old + ") ") + put(0, New)});
    } else if (Name == "copy") {
      loop({put(2, at(0))});
    } else if (Name == "copy_if" && !isContiguous(2)) {
      loop({"if (" + apply(3, at(0)) + ") " + put(2, at(0))});
    } else if (Name == "iota") {
      // Steps of one are exact for integers, and for a double that starts as one.
      const auto *Literal =
          llvm::dyn_cast<clang::FloatingLiteral>(Arguments[2]->IgnoreParenImpCasts());
      Out.Valid &= (typeOf(2).Is == Type::Integer && typeOf(2).Size >= 4) ||
                   (Literal && typeOf(2).Size == 8 && Literal->getValue().isInteger());
      loop({put(0, keep(2, "start", "const auto ") + " + static_cast<" + typeOf(2).Name + ">(" +
                       Index + ")")});
    } else if (Name == "partial_sum" || Name.ends_with("clusive_scan")) {
      writeScan(Name);
    }
  }

  Expansion &Out;
  Lowering &Lower;
  const std::string Index;
  std::vector<const clang::Expr *> Arguments;
  /// The container that stands for the first two arguments, if one does.
  const clang::Expr *Range = nullptr;
  /// Whether the second argument is a length, not an end.
  bool Counted = false;
  std::map<std::string, std::string> Named;
};

} // namespace

void expandAlgorithm(Expansion &Out) {
  const clang::FunctionDecl &Callee = *Out.Call.getDirectCallee();
  if (Callee.isInStdNamespace() && Callee.getIdentifier())
    AlgorithmWriter(Out).write(Callee.getName());
  const auto *Object =
      llvm::isa<clang::CXXOperatorCallExpr>(Out.Call)
          ? llvm::dyn_cast<clang::DeclRefExpr>(Out.Call.getArg(0)->IgnoreImpCasts())
          : nullptr;
  if (Object &&
      llvm::StringRef(Object->getDecl()->getQualifiedNameAsString()).starts_with("std::ranges::"))
    AlgorithmWriter(Out).writeRanged(Object->getDecl()->getName());
}

} // namespace cuport
