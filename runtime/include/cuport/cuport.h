// Everything that a ported file needs, reductions aside: those are in <cuport/reduce.h>.
//
// These headers land in the user's file, so they include next to nothing, and their template
// parameters avoid short names such as N and T, which a command line may define as macros.
#pragma once

#include <cuport/alarm.h>
#include <cuport/arguments.h>
#include <cuport/arrays.h>
#include <cuport/copies.h>
#include <cuport/expiring.h>
#include <cuport/indices.h>
#include <cuport/inside.h>
#include <cuport/launch.h>
#include <cuport/mirror.h>
#include <cuport/pending.h>
#include <cuport/prefetch.h>
#include <cuport/ranges.h>
#include <cuport/readable.h>
#include <cuport/region.h>
#include <cuport/result.h>
#include <cuport/scratch.h>
#include <cuport/shape.h>
#include <cuport/sized.h>
#include <cuport/span.h>
#include <cuport/stage.h>
#include <cuport/utility.h>
#include <cuport/witness.h>
