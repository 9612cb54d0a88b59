// Gives each iteration of a kernel with one axis to a team of threads. All of them run the
// iteration's statements, but they share its parallel loops, and only the leader writes outside
// those.

#ifndef CUPORT_PLAN_TEAMS_H
#define CUPORT_PLAN_TEAMS_H

#include "Plan/Schedule.h"
#include "Support/Options.h"

namespace cuport {

/// Nothing if Plan, which is otherwise complete and is right without it, has no use for a team.
std::optional<Team> planTeam(const Scheduler &S, NestPlan &Plan, const Kernel &K,
                             const PortOptions &Options);

bool wantsChildren(const Program &Prog, const Stmt &Nest, const PortOptions &Options);

/// A function has one text, so the nests that run it in teams must agree on what they do to it.
void reconcileTeams(PortPlan &Plan);

} // namespace cuport

#endif
