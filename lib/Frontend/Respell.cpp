#include "Frontend/Respell.h"

#include "IR/Generalize.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cuport {
namespace {

std::set<std::string, std::less<>> wordsIn(llvm::StringRef Text) {
  std::set<std::string, std::less<>> Words;
  while (!(Text = Text.drop_until(isWordPart)).empty()) {
    Words.insert(Text.take_while(isWordPart).str());
    Text = Text.drop_while(isWordPart);
  }
  return Words;
}

std::string indentAt(const Program &Prog, unsigned Offset) {
  const llvm::StringRef Line = Prog.text(Prog.lineStart(Offset), Offset);
  return Line.take_front(Line.find_first_not_of(" \t")).str();
}

const char *lineBreak(const Program &Prog) {
  return llvm::StringRef(Prog.Text).split('\n').first.ends_with("\r") ? "\r\n" : "\n";
}

/// Text with less indentation, and with each line ending a piece as in a copy.
Draft unindented(const Draft &Text, llvm::StringRef Indent) {
  Draft Lines;
  for (const Piece &Part : Text.Pieces)
    for (llvm::StringRef Rest = Part.Text; !Rest.empty();) {
      const llvm::StringRef Line = Rest.take_front(std::min(Rest.find('\n'), Rest.size()) + 1);
      const auto Offset = static_cast<unsigned>(Part.IsCopy ? Line.data() - Part.Text.data() : 0);
      Lines = Lines + Draft(Line.str(), Part.Origin + Offset, Part.IsCopy);
      Rest = Rest.drop_front(Line.size());
      Rest.consume_front(Indent);
    }
  return Lines;
}

/// Finds the words that a copy must change.
class Renamer : public clang::DynamicRecursiveASTVisitor {
public:
  Renamer(Expansion &Out, const Expansion::Names &Renamed) : Out(Out), Renamed(Renamed) {}

  bool VisitDeclRefExpr(clang::DeclRefExpr *E) override {
    return E->hasQualifier() || rename(E->getDecl(), E->getLocation());
  }
  bool VisitMemberExpr(clang::MemberExpr *E) override {
    if (const auto Self = Renamed.find(Out.self());
        Self != Renamed.end() && E->isImplicitAccess()) {
      const Span Where = Out.Lower.span(E->getMemberLoc());
      Out.Valid &= Where.Exact && !E->hasQualifier();
      Changes[Where.Begin] = {
          Where.End,
          (Self->second.Pieces[0].Text == "(*this)" ? Draft("this->") : Self->second + ".") +
              E->getMemberNameInfo().getAsString()};
    }
    return true;
  }
  bool VisitCXXThisExpr(clang::CXXThisExpr *E) override {
    if (const auto Self = Renamed.find(Out.self()); Self != Renamed.end() && !E->isImplicit()) {
      const Span Where = Out.Lower.span(E->getLocation());
      Out.Valid &= Where.Exact;
      Changes[Where.Begin] = {Where.End, "(&" + Self->second + ")"};
    }
    return true;
  }
  bool VisitVarDecl(clang::VarDecl *D) override { return rename(D, D->getLocation()); }
  bool VisitTagTypeLoc(clang::TagTypeLoc T) override {
    return T.getQualifierLoc() || rename(T.getDecl(), T.getNameLoc());
  }
  bool VisitTypedefTypeLoc(clang::TypedefTypeLoc T) override {
    return T.getQualifierLoc() || rename(T.getDecl(), T.getNameLoc());
  }
  bool VisitTemplateSpecializationTypeLoc(clang::TemplateSpecializationTypeLoc T) override {
    return T.getQualifierLoc() ||
           rename(T.getTypePtr()->getTemplateName().getAsTemplateDecl(), T.getTemplateNameLoc());
  }
  bool VisitSubstTemplateTypeParmTypeLoc(clang::SubstTemplateTypeParmTypeLoc T) override {
    return rename(T.getTypePtr()->getReplacedParameter(), T.getNameLoc());
  }
  bool VisitSubstNonTypeTemplateParmExpr(clang::SubstNonTypeTemplateParmExpr *E) override {
    return rename(E->getParameter(), E->getNameLoc());
  }

  std::map<unsigned, std::pair<unsigned, Draft>> Changes;

private:
  bool rename(const clang::Decl *D, clang::SourceLocation L) {
    if (const auto Found = Renamed.find(D); Found != Renamed.end()) {
      const Span Where = Out.Lower.span(L);
      Out.Valid &= Where.Exact;
      Changes[Where.Begin] = {Where.End, Found->second};
    }
    return true;
  }

  Expansion &Out;
  const Expansion::Names &Renamed;
};

class CallFinder : public clang::DynamicRecursiveASTVisitor {
public:
  explicit CallFinder(Lowering &Lower) : Lower(Lower), Prog(Lower.Prog) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(clang::Decl *D) override {
    if (!D || (!llvm::isa<clang::TranslationUnitDecl>(D) && Lower.isLibrary(D)))
      return true;
    const auto *F = llvm::dyn_cast<clang::FunctionDecl>(D);
    if (F && (!F->doesThisDeclarationHaveABody() || !Lower.whyUnportable(F).empty()))
      return true;
    if (F) {
      Around = {wordsIn(Prog.text(Lower.span(F->getSourceRange()))), {}};
      Covered.clear();
    }
    const llvm::SaveAndRestore<const Function *> Inside(In, F ? Lower.function(F) : In);
    return clang::DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitStmt(clang::Stmt *S) override {
    const auto *Switch = llvm::dyn_cast<clang::SwitchStmt>(S);
    if (Switch)
      Jumped.insert(Switch->getBody());
    if (const auto *If = llvm::dyn_cast<clang::IfStmt>(S))
      for (const clang::Stmt *Branch : {If->getThen(), If->getElse()})
        respell(Branch, /*InBlock=*/false);
    else if (const auto *For = llvm::dyn_cast<clang::ForStmt>(S))
      respell(For->getBody(), /*InBlock=*/false);
    else if (const auto *Range = llvm::dyn_cast<clang::CXXForRangeStmt>(S))
      respell(Range->getBody(), /*InBlock=*/false);
    else if (const auto *While = llvm::dyn_cast<clang::WhileStmt>(S))
      respell(While->getBody(), /*InBlock=*/false);
    else if (const auto *Block = llvm::dyn_cast<clang::CompoundStmt>(S))
      respellAll(*Block);
    return true;
  }

  /// Keeps the new texts on which all instantiations agree.
  void finish() {
    for (const auto &Each : llvm::make_second_range(Outcomes)) {
      Respelling Common = Each[0].second;
      bool Agree = !Common.Pieces.empty() &&
                   (Prog.Respellings.empty() ||
                    !Prog.Respellings.back().Original.contains(Common.Original.Begin)) &&
                   llvm::all_of(Each, [&](const auto &Other) {
                     return Other.second.Pieces.size() == Common.Pieces.size();
                   });
      for (size_t I = 0; Agree && I < Common.Pieces.size(); ++I) {
        std::vector<InstanceText> Texts;
        for (const auto &[Instance, Own] : Each)
          Texts.push_back({Instance, Own.Pieces[I].Text});
        const std::optional<std::string> Text = generalize(Texts);
        Agree = Text.has_value();
        std::string &Own = Common.Pieces[I].Text = Text.value_or("");
        // Types go by their names in the port, but this text is still plain C++.
        for (size_t At = 0;
             !Common.Pieces[I].IsCopy && (At = Own.find("cuport::complex<")) != std::string::npos;)
          Own.replace(At, std::string_view("cuport").size(), "std");
      }
      if (Agree)
        Prog.Respellings.push_back(std::move(Common));
    }
  }

private:
  /// Expands the calls that S always makes. False if anything else in it could notice their moving.
  bool collect(const clang::Stmt *S, std::vector<Expansion> &Found) {
    if (const auto *Call = llvm::dyn_cast<clang::CallExpr>(S);
        Call && Call->getDirectCallee() && Lower.span(Call->getSourceRange()).editable()) {
      const size_t Known = Around.Added.size();
      Expansion Out(Lower, *Call, Around);
      Lower.isLibrary(Call->getDirectCallee()) ? expandAlgorithm(Out) : expandWrapper(Out);
      if (Out.Valid && !Out.Statements.empty()) {
        Found.push_back(std::move(Out));
        return true;
      }
      for (; Around.Added.size() > Known; Around.Added.pop_back())
        Around.Taken.erase(Around.Added.back());
    }
    const auto *Binary = llvm::dyn_cast<clang::BinaryOperator>(S);
    // The right side of an assignment is evaluated first.
    if (Binary && Binary->isAssignmentOp()) {
      const size_t Known = Found.size();
      return collect(Binary->getRHS(), Found) && Found.size() > Known;
    }
    const auto *E = llvm::dyn_cast<clang::Expr>(S);
    const size_t Before = Found.size();
    bool Quiet = true;
    if (!llvm::isa<clang::LambdaExpr, clang::AbstractConditionalOperator,
                   clang::UnaryExprOrTypeTraitExpr, clang::StmtExpr>(S) &&
        !(Binary && (Binary->isLogicalOp() || Binary->isCommaOp())))
      for (const clang::Stmt *Child : S->children())
        Quiet &= !Child || collect(Child, Found);
    const auto *Print = llvm::dyn_cast<clang::CXXOperatorCallExpr>(S);
    const bool Prints = Print && Print->getOperator() == clang::OO_LessLess &&
                        Print->getDirectCallee() && Lower.isLibrary(Print->getDirectCallee());
    // These take their operands in order, and a wrapper may change an earlier one.
    if ((Prints || llvm::isa<clang::InitListExpr>(S)) &&
        llvm::any_of(llvm::drop_begin(Found, Before), [&](const Expansion &Each) {
          return !Lower.isLibrary(Each.Call.getDirectCallee());
        }))
      return false;
    return Found.size() > Before || Prints || llvm::isa<clang::ImplicitCastExpr>(S)
               ? Quiet
               : E && isRepeatable(E);
  }

  /// Whether the calls can go before all of Declaration, and so before its earlier declarators.
  bool canPassDeclarators(const clang::DeclStmt &Declaration,
                          llvm::ArrayRef<Expansion> Calls) const {
    const auto IsNumbers = [&](const clang::Expr *Argument) {
      const Type &T = *Lower.type(Argument->getType());
      return T.isNumber() || (T.Element && T.Element->isNumber());
    };
    return llvm::all_of(Declaration.decls(), [&](const clang::Decl *D) {
      const auto *V = llvm::dyn_cast<clang::VarDecl>(D);
      return llvm::all_of(Calls, [&](const Expansion &Each) {
        // Such an algorithm runs none of the user's code.
        return Lower.offset(Each.Call.getBeginLoc()) <= Lower.offset(D->getEndLoc()) ||
               (V &&
                (V->getType()->isScalarType() ||
                 Lower.type(V->getType())->From == Type::Iterator) &&
                !names(&Each.Call, V) && Lower.isLibrary(Each.Call.getDirectCallee()) &&
                llvm::all_of(Each.Call.arguments(), IsNumbers));
      });
    });
  }

  void respell(const clang::Stmt *S, bool InBlock) {
    const auto *Declaration = llvm::dyn_cast_or_null<clang::DeclStmt>(S);
    const auto *V =
        Declaration ? llvm::dyn_cast<clang::VarDecl>(*Declaration->decl_begin()) : nullptr;
    // Of an `if`, only the text up to the end of its condition changes.
    const auto *If = InBlock ? llvm::dyn_cast_or_null<clang::IfStmt>(S) : nullptr;
    const clang::Expr *Test =
        If && !If->getInit() && !If->getConditionVariable() && !If->isConstexpr() ? If->getCond()
                                                                                  : nullptr;
    if (!In || !S ||
        !(Test || llvm::isa<clang::Expr, clang::ReturnStmt>(S) ||
          (V && InBlock && V->hasLocalStorage() && !V->isConstexpr())))
      return;
    const Span Where =
        Test ? Lower.span({If->getIfLoc(), If->getRParenLoc()}) : Lower.statementSpan(S);
    // New text has other lines.
    if (!Where.editable() ||
        llvm::any_of(Prog.Facts.LineUses, [&](unsigned Use) { return Where.contains(Use); }) ||
        llvm::any_of(Covered, [&](const Span &Each) { return Each.contains(Where.Begin); }))
      return;
    respellLambdas(Test ? Test : S);
    Respelling &Outcome = Outcomes[Where.Begin].emplace_back(In, Respelling{Where, {}}).second;
    std::vector<Expansion> Found;
    if (!collect(Test ? Test : S, Found) || Found.empty())
      return;
    if (V && !canPassDeclarators(*Declaration, Found))
      return;
    const auto *E = llvm::dyn_cast<clang::Expr>(S);
    const bool Discarded = E && E->IgnoreImplicit() == &Found[0].Call;
    if (!Discarded && llvm::any_of(Found, [](const Expansion &Each) {
          return Each.Value.empty() || Each.Writes;
        }))
      return;

    std::vector<Draft> Lines;
    Draft Rest;
    unsigned Done = Where.Begin;
    for (Expansion &Each : Found) {
      const Span Call = Lower.span(Each.Call.getSourceRange());
      Each.adoptPieces();
      llvm::append_range(Lines, Each.Statements);
      Rest = Rest + Draft(std::string(Prog.text(Done, Call.Begin)), Done, true) + Each.Value;
      Done = Call.End;
    }
    const std::string Indent = indentAt(Prog, Where.Begin) + (InBlock ? "" : "  ");
    const std::string Break = lineBreak(Prog) + Indent;
    Draft All = InBlock ? Draft() : Draft("{" + Break);
    for (Draft &Line : Lines)
      All = All + (&Line == Lines.data() ? Draft() : Draft(Break)) +
            indented(std::move(Line), Indent);
    if (!Discarded)
      All = All + Break + Rest + Draft(std::string(Prog.text(Done, Where.End)), Done, true);
    if (!InBlock)
      All = All + (Break.substr(0, Break.size() - 2) + "}");
    for (Piece &Part : All.Pieces)
      Part.Origin = Part.Origin == Nowhere ? Where.Begin : Part.Origin;
    Outcome.Pieces = std::move(All.Pieces);
    Covered.push_back(Where);
    Around.Respelled[Where.Begin] = Outcome;
  }

  /// The lambdas in S come first, so that a copy of one has its new text.
  void respellLambdas(const clang::Stmt *S) {
    if (const auto *Lambda = llvm::dyn_cast<clang::LambdaExpr>(S)) {
      TraverseStmt(Lambda->getBody());
      Covered.push_back(Lower.span(Lambda->getBody()->getSourceRange()));
      return;
    }
    for (const clang::Stmt *Child : S->children())
      if (Child)
        respellLambdas(Child);
  }

  void respellAll(const clang::CompoundStmt &Block) {
    clang::SourceLocation Before = Block.getLBracLoc();
    for (const clang::Stmt *Child : Block.body()) {
      if (const auto *Loop = llvm::dyn_cast<clang::ForStmt>(Child))
        hoist(*Loop, Lower.span(Before));
      respell(Child, /*InBlock=*/!Jumped.contains(&Block));
      Before = Child->getEndLoc();
    }
  }

  /// A pragma after the token Before has to stay next to the loop.
  void hoist(const clang::ForStmt &Loop, const Span &Before) {
    const Span Keyword = Lower.span(Loop.getForLoc());
    if (!In || !Keyword.editable() || Before.Begin > Keyword.Begin ||
        llvm::StringRef(Prog.text(Before.Begin, Keyword.Begin)).contains_insensitive("pragma") ||
        llvm::any_of(Covered, [&](const Span &Each) { return Each.contains(Keyword.Begin); }))
      return;
    Respelling Made =
        hoistAssignments(Lower, Loop, lineBreak(Prog) + indentAt(Prog, Keyword.Begin));
    Outcomes[Keyword.Begin].emplace_back(In, std::move(Made));
  }

  /// Copies end a piece at each line.
  static Draft indented(Draft Text, const std::string &Indent) {
    for (Piece &Part : Text.Pieces)
      if (Part.Text.ends_with('\n'))
        Part.Text += Indent;
    return Text;
  }

  Lowering &Lower;
  Program &Prog;
  FunctionText Around;
  llvm::DenseSet<const clang::Stmt *> Jumped;
  const Function *In = nullptr;
  /// The statements of that function that have new text.
  std::vector<Span> Covered;
  /// What each statement becomes in each instantiation, by its offset.
  std::map<unsigned, std::vector<std::pair<const Function *, Respelling>>> Outcomes;
};

} // namespace

bool isRepeatable(const clang::Expr *E) {
  const auto *Call = llvm::dyn_cast<clang::CallExpr>(E);
  const auto *Method =
      Call ? llvm::dyn_cast_or_null<clang::CXXMethodDecl>(Call->getDirectCallee()) : nullptr;
  const auto *Unary = llvm::dyn_cast<clang::UnaryOperator>(E);
  const auto *Binary = llvm::dyn_cast<clang::BinaryOperator>(E);
  if ((Unary && Unary->isIncrementDecrementOp()) || (Binary && Binary->isAssignmentOp()) ||
      llvm::isa<clang::CXXNewExpr, clang::CXXThrowExpr, clang::StmtExpr>(E))
    return false;
  if (Call && !(Method && Method->isConst())) {
    const clang::FunctionDecl *Callee = Call->getDirectCallee();
    const std::string Name = Callee ? Callee->getNameAsString() : "";
    if (!isMathFunction(Name) &&
        !llvm::is_contained({"begin", "end", "cbegin", "cend", "data", "size", "operator[]",
                             "operator+", "operator-", "front", "back", "min", "max", "distance",
                             "setprecision", "setw", "back_inserter"},
                            Name))
      return false;
  }
  return llvm::isa<clang::LambdaExpr>(E) ||
         llvm::all_of(E->children(), [](const clang::Stmt *Child) {
           return !Child || isRepeatable(llvm::cast<clang::Expr>(Child));
         });
}

const clang::LambdaExpr *asLambda(const clang::Expr *E) {
  return llvm::dyn_cast<clang::LambdaExpr>(E->IgnoreUnlessSpelledInSource());
}

Draft Expansion::copy(const clang::Stmt *S, const Span &Where, const Names &Renamed) {
  const Program &Prog = Lower.Prog;

  Valid &= Where.editable() && !llvm::StringRef(Prog.text(Where)).contains("R\"") &&
           !llvm::StringRef(Prog.text(Where)).contains("\\\n");
  if (!Valid)
    return {};
  Names All = Renamed;
  All.insert_range(Inherited);
  Renamer Words(*this, All);
  Words.TraverseStmt(const_cast<clang::Stmt *>(S));
  const std::string Indent = indentAt(Prog, Where.Begin);
  for (const auto &[Begin, Inner] : llvm::make_range(Around.Respelled.lower_bound(Where.Begin),
                                                     Around.Respelled.lower_bound(Where.End))) {
    const auto Renames = Words.Changes.lower_bound(Begin);
    if (Renames != Words.Changes.end() && Renames->first < Inner.Original.End)
      continue;
    Draft Own;
    Own.Pieces = Inner.Pieces;
    Words.Changes[Begin] = {Inner.Original.End, unindented(Own, Indent)};
  }
  Draft Text;
  for (unsigned Done = Where.Begin; Valid && Done < Where.End;) {
    const auto Change = Words.Changes.lower_bound(Done);
    if (Change != Words.Changes.end() && Change->first == Done) {
      Text = Text + Change->second.second;
      Done = Change->second.first;
      continue;
    }
    const size_t LineEnd = Prog.Text.find('\n', Done);
    const unsigned End =
        std::min<size_t>({Where.End, LineEnd == std::string::npos ? Where.End : LineEnd + 1,
                          Change == Words.Changes.end() ? Where.End : Change->first});
    Text = Text + Draft(std::string(Prog.text(Done, End)), Done, true);
    Done = End + (Prog.Text[End - 1] == '\n' && Prog.text(End, Where.End).starts_with(Indent)
                      ? Indent.size()
                      : 0);
  }
  return Text;
}

Draft Expansion::operand(const clang::Expr *E, const Names &Renamed) {
  const clang::Expr *Bare = E->IgnoreImplicit();
  const auto *Operator = llvm::dyn_cast<clang::CXXOperatorCallExpr>(Bare);
  const bool Binds =
      !llvm::isa<clang::UnaryOperator, clang::BinaryOperator, clang::AbstractConditionalOperator,
                 clang::CStyleCastExpr, clang::CXXRewrittenBinaryOperator, clang::CXXConstructExpr>(
          Bare) &&
      (!Operator || Operator->getOperator() == clang::OO_Call ||
       Operator->getOperator() == clang::OO_Subscript);
  return Binds || llvm::isa<clang::DeclRefExpr>(E->IgnoreUnlessSpelledInSource()) ||
                 llvm::isa<clang::CXXTemporaryObjectExpr>(Bare)
             ? copy(E, Renamed)
             : "(" + copy(E, Renamed) + ")";
}

void Expansion::adoptPieces() {
  const unsigned Begin = Lower.span(Call.getSourceRange()).Begin;
  for (Draft &Line : Statements)
    for (Piece &Part : Line.Pieces)
      Part.Origin = Part.Origin == Nowhere ? Begin : Part.Origin;
}

Expansion Expansion::nested(const clang::CallExpr &Inner, const Names &Renamed) const {
  Expansion Result(Lower, Inner, Around);
  Result.Inherited = Renamed;
  return Result;
}

std::string Expansion::fresh(const std::string &Base) {
  std::string Name = Base;
  for (unsigned Number = 2;
       Lower.Prog.Facts.UserMacros.contains(Name) || !Around.Taken.insert(Name).second; ++Number)
    Name = Base + "_" + std::to_string(Number);
  return Around.Added.emplace_back(Name);
}

std::string Expansion::local(const std::string &Base) const {
  auto Words = wordsIn(Lower.Prog.text(Lower.span(Call.getSourceRange())));
  for (const Draft &Other : llvm::make_second_range(Inherited))
    for (const Piece &Part : Other.Pieces)
      Words.merge(wordsIn(Part.Text));
  std::string Name = Base;
  for (unsigned Number = 2; Words.contains(Name) || Lower.Prog.Facts.UserMacros.contains(Name);
       ++Number)
    Name = Base + "_" + std::to_string(Number);
  return Name;
}

Draft Expansion::callable(const clang::Expr *E, const std::string &Name) {
  // The algorithm would call a copy, so a functor that changes itself is out.
  if (const clang::CXXRecordDecl *Functor = E->getType()->getAsCXXRecordDecl())
    for (const clang::NamedDecl *Member :
         Functor->lookup(Lower.Context.DeclarationNames.getCXXOperatorName(clang::OO_Call)))
      Valid &= Member->getAsFunction() &&
               llvm::cast<clang::CXXMethodDecl>(Member->getAsFunction())->isConst();
  if (llvm::isa<clang::DeclRefExpr>(E->IgnoreUnlessSpelledInSource()) &&
      !llvm::isa<clang::CXXFunctionalCastExpr, clang::CXXTemporaryObjectExpr>(E->IgnoreImplicit()))
    return copy(E);
  const std::string Own = fresh(Name);
  Statements.push_back("const auto " + Own + " = " + copy(E) + ";");
  return Own;
}

void respellCalls(Lowering &Lower) {
  CallFinder Finder(Lower);
  Finder.TraverseAST(Lower.Context);
  Finder.finish();
}

std::string applyRespellings(Program &Prog) {
  std::string Text;
  unsigned Done = 0;
  for (Respelling &Each : Prog.Respellings) {
    Text += Prog.text(Done, Each.Original.Begin);
    Each.Where.Begin = Text.size();
    for (const Piece &Part : Each.Pieces)
      Text += Part.Text;
    Each.Where.End = Text.size();
    Done = Each.Original.End;
  }
  return Text += Prog.text(Done, Prog.Text.size());
}

} // namespace cuport
