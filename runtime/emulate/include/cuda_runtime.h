// The part of CUDA that ports and cuport's runtime use, for the host compiler. It takes the place
// of the toolkit's header of this name.
#pragma once

#include <cuport/emulate_api.h>
#include <cuport/emulate_kernel.h>
#include <cuport/emulate_launch.h>
