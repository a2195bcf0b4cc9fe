#pragma once

#include <bit>
#include <vector>

namespace intrincheck {

/// Drops ever shorter runs of members for as long as `still_fails` holds of the rest.
template <class T, class Test>
std::vector<T> fewest(std::vector<T> members, const Test& still_fails) {
  for (auto length = static_cast<std::ptrdiff_t>(std::bit_ceil(members.size()) / 2); length > 0;
       length /= 2) {
    for (std::ptrdiff_t first = 0; first + length <= std::ssize(members);) {
      std::vector<T> fewer = members;
      fewer.erase(fewer.begin() + first, fewer.begin() + first + length);
      if (!fewer.empty() && still_fails(fewer)) {
        members = std::move(fewer);
      } else {
        first += length;
      }
    }
  }
  return members;
}

}  // namespace intrincheck
