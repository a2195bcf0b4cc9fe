#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace intrincheck {

std::uint64_t hash64(std::string_view bytes);
/// A 128-bit hash as 32 hexadecimal digits.
std::string hash_text(std::string_view bytes);

}  // namespace intrincheck
