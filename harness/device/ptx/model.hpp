// A device that is no GPU: it evaluates the compiler's PTX, giving each instruction its meaning from the
// reference.
#pragma once

#include "harness/device/device.hpp"
#include "harness/op/catalog.hpp"

namespace intrincheck {

std::unique_ptr<Device> open_model(const Catalog& catalog);

}  // namespace intrincheck
