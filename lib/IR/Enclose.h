// Makes plain statements look like a loop, which is the unit that becomes a kernel.

#ifndef CUPORT_IR_ENCLOSE_H
#define CUPORT_IR_ENCLOSE_H

#include "IR/Program.h"

#include "llvm/ADT/ArrayRef.h"

namespace cuport {

/// A loop that runs Statements once, and has no text but theirs. They follow each other in F.
const Stmt &encloseInLoop(Program &Prog, const Function &F, llvm::ArrayRef<const Stmt *> Statements,
                          const std::string &CounterName = "");

/// Makes S count as standing at Where, and what it declares as declared at DeclaredAt.
void moveStatement(Program &Prog, const Stmt &S, const Span &Where, unsigned DeclaredAt);

/// Undoes, as it ends, all that the functions here have done to a program since it was made. So the
/// program can be planned again.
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

/// S, which belongs to Prog, for changing.
Stmt &editable(Program &Prog, const Stmt &S);

} // namespace cuport

#endif
