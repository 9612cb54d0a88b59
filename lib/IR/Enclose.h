// Makes plain statements look like a loop, which is the unit that becomes a kernel.

#ifndef CUPORT_IR_ENCLOSE_H
#define CUPORT_IR_ENCLOSE_H

#include "IR/Program.h"

#include "llvm/ADT/ArrayRef.h"

namespace cuport {

/// A loop that runs Statements once, and has no text but theirs. They follow each other in F.
const Stmt &encloseInLoop(Program &Prog, const Function &F, llvm::ArrayRef<const Stmt *> Statements,
                          const std::string &CounterName = "");

/// A change to the statements of one block, which is undone as this ends unless it is kept.
class Rearrangement {
public:
  /// Puts With in the place of Count statements from First on.
  Rearrangement(Program &Prog, const Stmt &Block, size_t First, size_t Count,
                llvm::ArrayRef<const Stmt *> With);
  Rearrangement(const Rearrangement &) = delete;
  Rearrangement &operator=(const Rearrangement &) = delete;
  ~Rearrangement();

  /// Makes S count as standing just before Offset.
  void raise(const Stmt &S, unsigned Offset);
  void keep() { Kept = true; }

private:
  Program &Prog;
  const Stmt &Block;
  const std::vector<const Stmt *> Children;
  std::vector<std::tuple<const Stmt *, Span, unsigned>> Raised;
  bool Kept = false;
};

/// Undoes, as it ends, all the rearrangements that were kept since it was made. So the program can
/// be planned again.
class StatementOrder {
public:
  explicit StatementOrder(Program &Prog);
  StatementOrder(const StatementOrder &) = delete;
  StatementOrder &operator=(const StatementOrder &) = delete;
  ~StatementOrder() { restore(); }

  void restore();

private:
  Program &Prog;
  struct Place {
    std::vector<const Stmt *> Children;
    Span Where;
    unsigned DeclaredAt;
  };
  std::vector<Place> Places;
};

} // namespace cuport

#endif
