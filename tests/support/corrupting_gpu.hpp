// The sass device as an sm_90 that may spoil what each launch writes.
#pragma once

#include "harness/device/device.hpp"

namespace intrincheck::test {

std::unique_ptr<Device> corrupting_gpu(std::function<void(Column& outputs)> corrupt);

}  // namespace intrincheck::test
