// Making the images behind a `cuport::mirror`.
#pragma once

#include "context.h"
#include "footprint.h"
#include "image.h"

#include <cuport/mirror.h>

#include <memory>

namespace cuport::detail {

/// Does the work of `make_mirror` for an open nest. Returns the images in device memory, if there
/// are any, which must be kept until the kernel has been launched.
std::shared_ptr<const device_image> mirror_parts(context &own, const footprint &touched,
                                                 const mirrored_part *parts, int count,
                                                 bool by_value, void *to);

} // namespace cuport::detail
