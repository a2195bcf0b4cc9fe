// The machine's data flow: registers, arithmetic, loads and stores, and what lanes tell each other.
#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "harness/device/machine/machine.hpp"

namespace intrincheck::machine {
namespace {

/// Calls `each` with an unsigned type of this many bytes, so that copies of it are single moves.
template <class Each>
void with_size(std::size_t bytes, const Each& each) {
  if (bytes == 1) return each(std::uint8_t{});
  if (bytes == 2) return each(std::uint16_t{});
  if (bytes == 4) return each(std::uint32_t{});
  each(Bits{});
}

void load_each(std::span<std::byte* const> places, std::size_t offset, Format element, Bits* values) {
  const Bits sign = element.is_signed() ? element.sign_bit() : 0;
  with_size(element.width / 8, [&](auto value) {
    for (std::size_t i = 0; i < places.size(); ++i) {
      std::memcpy(&value, places[i] + offset, sizeof value);
      values[i] = (value ^ sign) - sign;
    }
  });
}

void store_each(std::span<std::byte* const> places, std::size_t offset, Format element, const Bits* values) {
  with_size(element.width / 8, [&](auto value) {
    for (std::size_t i = 0; i < places.size(); ++i) {
      value = static_cast<decltype(value)>(values[i]);
      std::memcpy(places[i] + offset, &value, sizeof value);
    }
  });
}

std::vector<std::byte*> places_of(Memory& memory, const Bits* addresses, std::size_t bytes,
                                  const Threads& threads) {
  std::vector<std::byte*> places(threads.size());
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = memory.at(addresses[i], bytes, threads[i]);
  return places;
}

}  // namespace

Column& Machine::column(Register held_in, bool is_overwritten) {
  const auto number = static_cast<std::size_t>(held_in);
  if (number >= registers_.size()) registers_.resize(number + 1);
  Column& values = registers_[number];
  if (!values.empty()) return values;
  values.resize(grid_.threads);
  if (!is_overwritten) unset_.fill(held_in, std::as_writable_bytes(std::span(values)));
  return values;
}

Bits* Machine::temporary() {
  if (temporaries_used_ == temporaries_.size()) temporaries_.emplace_back(grid_.threads);
  return temporaries_[temporaries_used_++].data();
}

const Bits* Machine::read(const Source& source, const Threads& threads) {
  if (source.held_in && threads.size() == grid_.threads) return column(*source.held_in).data();
  Bits* const values = temporary();
  if (source.held_in) {
    const Column& all = column(*source.held_in);
    std::ranges::transform(threads, values, [&](Thread thread) { return all[thread]; });
  } else {
    std::fill_n(values, threads.size(), source.constant);
  }
  return values;
}

void Machine::write(Register to, const Threads& threads, const Bits* values) {
  if (to == Register::discard) return;
  Column& all = column(to, threads.size() == grid_.threads);
  if (threads.size() == grid_.threads) {
    std::memmove(all.data(), values, all.size() * sizeof(Bits));
  } else {
    for (std::size_t i = 0; i < threads.size(); ++i) all[threads[i]] = values[i];
  }
}

const Bits* Machine::addresses(const Address& address, const Threads& threads) {
  Bits* const sums = temporary();
  std::fill_n(sums, threads.size(), address.offset);
  for (const Address::Part& part : address.parts) {
    const Bits* const low = read(part.low, threads);
    const Bits mask = low_mask(part.low_bits);
    for (std::size_t i = 0; i < threads.size(); ++i) sums[i] += (low[i] & mask) * part.scale;
    const Bits* const high = part.high ? read(*part.high, threads) : nullptr;
    for (std::size_t i = 0; high != nullptr && i < threads.size(); ++i) sums[i] += high[i] << 32U;
  }
  for (std::size_t i = 0; address.region != 0 && i < threads.size(); ++i)
    sums[i] = start_of_region(address.region) | (sums[i] & low_mask(32));
  return sums;
}

void Machine::execute(const Compute& compute, const Threads& threads) {
  std::vector<const Bits*> inputs;
  inputs.reserve(compute.inputs.size());
  for (const Source& source : compute.inputs) inputs.push_back(read(source, threads));
  const bool is_everywhere = threads.size() == grid_.threads;
  std::vector<Bits*> outputs;
  outputs.reserve(compute.outputs.size());
  for (const Register to : compute.outputs)
    outputs.push_back(is_everywhere ? column(to, true).data() : temporary());
  compute.formula->evaluate_into(inputs.data(), threads.size(), outputs.data());
  for (std::size_t r = 0; !is_everywhere && r < outputs.size(); ++r)
    write(compute.outputs[r], threads, outputs[r]);
}

void Machine::execute(const Move& move, const Threads& threads) {
  write(move.to, threads, read(move.from, threads));
}

void Machine::execute(const ReadSpecial& read, const Threads& threads) {
  Bits* const values = temporary();
  const int block_bits = std::countr_zero(grid_.block_size);
  std::ranges::transform(threads, values, [&](Thread thread) -> Bits {
    switch (read.which) {
      case Special::thread: return thread & (grid_.block_size - 1);
      case Special::block: return grid_.blocks_are_launches ? 0 : thread >> block_bits;
      case Special::block_size: return grid_.block_size;
      case Special::block_count: return grid_.blocks_are_launches ? 1 : grid_.threads >> block_bits;
      case Special::lane: return lane_of(thread);
      case Special::together: return live_[warp_of(thread)] & together_[thread];
      case Special::apart: break;
    }
    return live_[warp_of(thread)] & ~together_[thread];
  });
  write(read.to, threads, values);
}

void Machine::execute(const Load& load, const Threads& threads) {
  const std::size_t size = load.element.width / 8;
  const Bits* const from = addresses(load.address, threads);
  const bool is_one_place = load.address.parts.empty() && memory_.is_common(from[0]);
  const std::vector<std::byte*> places =
      places_of(memory_, from, size * load.to.size(), is_one_place ? Threads{threads.front()} : threads);
  Bits* const values = temporary();
  for (std::size_t part = 0; part < load.to.size(); ++part) {
    load_each(places, part * size, load.element, values);
    if (is_one_place) std::fill_n(values + 1, threads.size() - 1, values[0]);
    write(load.to[part], threads, values);
  }
}

void Machine::execute(const Store& store, const Threads& threads) {
  const std::size_t size = store.element.width / 8;
  const std::vector<std::byte*> places =
      places_of(memory_, addresses(store.address, threads), size * store.from.size(), threads);
  for (std::size_t part = 0; part < store.from.size(); ++part)
    store_each(places, part * size, store.element, read(store.from[part], threads));
}

// Threads that meet at one address go in turn, the lowest first.
void Machine::execute(const Atomic& atomic, const Threads& threads) {
  const std::size_t size = atomic.element.width / 8;
  for (Threads later = threads; !later.empty(); temporaries_used_ = 0) {
    const std::vector<std::byte*> all =
        places_of(memory_, addresses(atomic.address, later), size * atomic.old.size(), later);
    std::unordered_set<std::byte*> taken;
    std::vector<std::byte*> places;
    Threads now;
    for (std::size_t i = 0; const Thread thread : std::exchange(later, {})) {
      std::byte* const place = all[i++];
      const bool is_first = taken.insert(place).second;
      (is_first ? now : later).push_back(thread);
      if (is_first) places.push_back(place);
    }
    std::vector<const Bits*> inputs;
    std::vector<Bits*> outputs;
    for (std::size_t part = 0; part < atomic.old.size(); ++part) {
      Bits* const old = temporary();
      load_each(places, part * size, atomic.element, old);
      inputs.push_back(old);
      outputs.push_back(temporary());
    }
    for (const Source& operand : atomic.operands) inputs.push_back(read(operand, now));
    atomic.formula->evaluate_into(inputs.data(), now.size(), outputs.data());
    for (std::size_t part = 0; part < atomic.old.size(); ++part) {
      store_each(places, part * size, atomic.element, outputs[part]);
      write(atomic.old[part], now, inputs[part]);
    }
  }
}

void Machine::execute(const Exchange& exchange, const Threads& threads) {
  const Bits* const lanes = read(exchange.lane, threads);
  Bits* const values = temporary();
  const Column* const all = exchange.value.held_in ? &column(*exchange.value.held_in) : nullptr;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    const Thread other = threads[i] - lane_of(threads[i]) + lane_of(static_cast<Thread>(lanes[i]));
    values[i] = all != nullptr ? (*all)[other] : exchange.value.constant;
  }
  write(exchange.to, threads, values);
}

void Machine::execute(const Ballot& ballot, const Threads& threads) {
  const Bits* const conditions = read(ballot.condition, threads);
  std::vector<LaneMask> holding(live_.size());
  for (std::size_t i = 0; i < threads.size(); ++i)
    holding[warp_of(threads[i])] |= static_cast<LaneMask>(conditions[i] & 1U) << lane_of(threads[i]);
  Bits* const masks = temporary();
  std::ranges::transform(threads, masks,
                         [&](Thread thread) { return holding[warp_of(thread)] & together_[thread]; });
  write(ballot.to, threads, masks);
}

// The lowest lane of each group folds in one more of its members each turn.
void Machine::execute(const Reduce& reduce, const Threads& threads) {
  const std::vector<LaneMask> active = masks_of(threads);
  const auto members_of = [&](Thread thread) { return active[warp_of(thread)] & together_[thread]; };
  const auto member = [&](Thread thread, LaneMask mask) {
    return thread - lane_of(thread) + std::countr_zero(mask);
  };
  const Bits* const own = read(reduce.value, threads);
  Bits* const values = temporary();
  std::vector<std::pair<Thread, LaneMask>> groups;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    values[threads[i]] = own[i];
    if (member(threads[i], members_of(threads[i])) == threads[i])
      groups.emplace_back(threads[i], members_of(threads[i]));
  }
  const std::array<Bits*, 2> pair{temporary(), temporary()};
  while (!groups.empty()) {
    for (auto& [first, rest] : groups) rest &= rest - 1;
    std::erase_if(groups, [](const auto& group) { return group.second == 0; });
    for (std::size_t g = 0; g < groups.size(); ++g)
      std::tie(pair[0][g], pair[1][g]) =
          std::pair(values[groups[g].first], values[member(groups[g].first, groups[g].second)]);
    if (!groups.empty()) reduce.formula->evaluate_into(pair.data(), groups.size(), pair.data());
    for (std::size_t g = 0; g < groups.size(); ++g) values[groups[g].first] = pair[0][g];
  }
  std::ranges::transform(threads, pair[0],
                         [&](Thread thread) { return values[member(thread, members_of(thread))]; });
  write(reduce.to, threads, pair[0]);
}

void Machine::execute(const Withdraw& withdraw, const Threads& threads) {
  const Bits* const conditions = read(withdraw.condition, threads);
  Column& masks = column(withdraw.mask);
  for (std::size_t i = 0; const Thread thread : threads) {
    if ((conditions[i++] & 1U) == 0) continue;
    const Thread first = thread - lane_of(thread);
    for (auto rest = static_cast<LaneMask>(masks[thread] & live_[warp_of(thread)]); rest != 0;
         rest &= rest - 1)
      masks[first + std::countr_zero(rest)] &= ~(Bits{1} << lane_of(thread));
  }
}

}  // namespace intrincheck::machine
