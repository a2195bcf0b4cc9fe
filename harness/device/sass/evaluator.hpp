// The device that evaluates machine code on the CPU. docs/sass.md says what it covers.
#pragma once

#include "harness/device/device.hpp"
#include "harness/device/sass/confirmed_forms.hpp"
#include "harness/toolchain/tool.hpp"

namespace intrincheck {

std::unique_ptr<Device> open_evaluator(Tool nvdisasm, ConfirmedForms confirmed = {});

}  // namespace intrincheck
