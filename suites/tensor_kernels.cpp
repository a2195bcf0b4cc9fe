#include "suites/tensor_kernels.hpp"

#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/op/table.hpp"

namespace intrincheck::suites {

// The places off the diagonal hold other cases, or zero in C, so that a misplaced element shows.
const char* const tile_declarations =
    R"(struct Matrices { void *a, *b, *c, *d; };
template <int T, int M, int N, class D, class V, class C, class F> __device__ D on_tile(V a, V b, C c, F multiply) {
  struct alignas(128) Tile { V a[M]; V b[N]; C c[M * N]; D d[M * N]; }; __shared__ Tile tiles[256 / T];
  Tile& t = tiles[threadIdx.x / T]; const u32 P = M < N ? M : N, shift = (blockIdx.x * blockDim.x + threadIdx.x) / T; D result{};
  _Pragma("unroll 1") for (u32 first = 0; first < T; first += P) {
    u32 q = (threadIdx.x - first) % T, row = (q + shift) % M, column = (q + shift / M) % N;
    if (q < M) { t.a[row] = a; for (u32 j = 0; j < N; ++j) t.c[row * N + j] = j == column ? c : C{}; }
    if (q < N) t.b[column] = b;
    __syncthreads(); multiply({t.a, t.b, t.c, t.d}, threadIdx.x % T); __syncthreads();
    if (q < P) result = t.d[row * N + column]; }
  return result; }
)";

namespace {

/// The registers of an asm statement: arrays in C++, and lists in PTX.
class Registers {
 public:
  std::string add(std::string_view array, int count, int bits, std::string_view access = "") {
    std::vector<std::string> names;
    for (int i = 0; i < count; ++i) {
      names.push_back(fmt::format("%{}", outputs_.size() + inputs_.size()));
      (access.empty() ? inputs_ : outputs_)
          .push_back(fmt::format("\"{}{}\"({}[{}])", access, bits == 64 ? 'l' : 'r', array, i));
    }
    return fmt::format("{{{}}}", fmt::join(names, ", "));
  }
  std::string constraints() const {
    return fmt::format("{} : {}", fmt::join(outputs_, ", "), fmt::join(inputs_, ", "));
  }

 private:
  std::vector<std::string> outputs_;
  std::vector<std::string> inputs_;
};

/// Where a thread's elements lie, as C++ of its `lane` and an index `i` (PTX ISA 9.7.14.5.1 to 9.7.14.5.13).
struct Fragment {
  int count;
  int bits;
  std::string place;

  int register_bits() const { return std::max(bits, 32); }
  int registers() const { return count * bits / register_bits(); }

  std::string load(std::string_view name, std::string_view matrix) const {
    return fmt::format(
        "u{0} {1}[{2}] = {{}}; for (int i = 0; i < {3}; ++i) {1}[i * {4} / {0}] |= (u{0})((u{4}*)t.{5})[{6}] "
        "<< i * {4} % {0}; ",
        register_bits(), name, registers(), count, bits, matrix, place);
  }
  std::string store() const {
    return fmt::format("for (int i = 0; i < {0}; ++i) ((u{1}*)t.d)[{3}] = D[i * {1} / {2}] >> i * {1} % {2};",
                       count, bits, register_bits(), place);
  }
};

/// A factor's registers hold whole units of a row, in groups of four lanes. `rows` is 8 or 16.
Fragment factor(Type vector, int rows, std::string_view first_row = "0") {
  const int bits = vector.format == f64 ? 64 : 32;
  const int units = vector.width / bits;
  return {rows * units / 32, bits,
          fmt::format("({0} + lane % 32 / 4 + i % {1} * 8) * {2} + lane % 4 + i / {1} * 4", first_row,
                      rows / 8, units)};
}

Fragment accumulator(Format format, int rows, std::string_view first_row = "0") {
  return {rows / 4, format.width,
          fmt::format("({} + lane % 32 / 4 + i / 2 * 8) * 8 + lane % 4 * 2 + i % 2", first_row)};
}

/// m8n8k4 of f16 is four products of eight lanes each. All four get the same tile.
constexpr std::string_view octet_row = "(lane % 4 + lane / 16 * 4)";

Fragment octet_factor(bool is_along_k) {
  return {4, 16, is_along_k ? fmt::format("{} * 4 + i", octet_row) : "(i + lane / 16 * 4) * 4 + lane % 4"};
}

Fragment octet_accumulator(Format format) {
  return {8, format.width,
          format == f16 ? fmt::format("{} * 8 + i", octet_row)
                        : "((lane & 1) + (i & 2) + lane / 16 * 4) * 8 + (i & 5) + (lane & 2)"};
}

std::string on_tile(const Tile& tile, int threads, const std::string& multiply) {
  return fmt::format(
      "@0 = on_tile<{}, {}, {}, decltype(@0)>($0, $1, $2, [](Matrices t, u32 lane) {{\n    {} }});", threads,
      tile.m, tile.n, multiply);
}

}  // namespace

std::string mma_code(const Form& form, const Tile& tile) {
  const DotTypes& types = tile.types;
  const bool in_octets = tile.m == 8 && types.a.format == f16;
  const Fragment a = in_octets ? octet_factor(form[1] == "row") : factor(types.a, tile.m);
  const Fragment b = in_octets ? octet_factor(form[2] == "col") : factor(types.b, tile.n);
  const Fragment c = in_octets ? octet_accumulator(types.c) : accumulator(types.c, tile.m);
  const Fragment d = in_octets ? octet_accumulator(types.d) : accumulator(types.d, tile.m);
  Registers registers;
  std::string ptx = form.name() + " " + registers.add("D", d.registers(), d.bits, "=");
  for (const auto& [name, fragment] : {std::pair("A", &a), {"B", &b}, {"C", &c}})
    ptx += ", " + registers.add(name, fragment->registers(), fragment->bits);
  return on_tile(
      tile, 32,
      fmt::format("{}{}{}u{} D[{}];\n    {}\n    {}{}", a.load("A", "a"), b.load("B", "b"), c.load("C", "c"),
                  d.register_bits(), d.registers(), inline_ptx(ptx + ";", registers.constraints()),
                  in_octets ? "if (lane / 4 % 4 == threadIdx.x / 32 % 4) " : "", d.store()));
}

std::string wgmma_code(const Form& form, const Tile& tile) {
  const Format format = tile.types.a.format;
  const Fragment a = factor(tile.types.a, 16, "lane / 32 * 16");
  const Fragment d = accumulator(tile.types.d, 16, "lane / 32 * 16");
  // B goes in two blocks of eight rows by 16 bytes, 128 bytes apart (PTX ISA 9.7.15.5.1.2).
  const std::string b =
      "__shared__ alignas(128) u32 blocks[2][64]; u32* own = blocks[threadIdx.x / 128];\n"
      "    if (lane < 64) own[lane / 4 % 2 * 32 + lane / 8 * 4 + lane % 4] = ((u32*)t.b)[lane];\n"
      "    asm volatile(\"fence.proxy.async;\" ::: \"memory\"); __syncthreads(); "
      "u64 B[] = {(__cvta_generic_to_shared(own) & 0x3ffff) >> 4 | 8ull << 16 | 8ull << 32};";
  Registers registers;
  const std::string sums = registers.add("D", d.registers(), d.bits, "+");
  const std::string rows = registers.add("A", a.registers(), a.bits);
  const std::string descriptor = registers.add("B", 1, 64);
  const std::string ptx = fmt::format(
      "wgmma.fence.sync.aligned; {} {}, {}, {}, 1{}{}; wgmma.commit_group.sync.aligned; "
      "wgmma.wait_group.sync.aligned 0;",
      form.name(), sums, rows, descriptor.substr(1, descriptor.size() - 2), format.is_float() ? ", 1, 1" : "",
      format.is_float() && format.width == 16 ? ", 0" : "");
  return on_tile(tile, 128,
                 fmt::format("{}\n    {}{}\n    {}\n    {}", b, a.load("A", "a"), d.load("D", "c"),
                             inline_ptx(ptx, registers.constraints() + " : \"memory\""), d.store()));
}

std::string wmma_code(const Form& form, const Tile& tile) {
  const std::map<std::string_view, std::pair<std::string_view, std::string_view>> elements{
      {"f16", {"__half", "__half"}},
      {"bf16", {"__nv_bfloat16", "__nv_bfloat16"}},
      {"tf32", {"precision::tf32", "float"}},
      {"f32", {"float", "float"}},
      {"f64", {"double", "double"}},
      {"s8", {"signed char", "signed char"}},
      {"u8", {"u8", "u8"}},
      {"s4", {"experimental::precision::s4", "void"}},
      {"u4", {"experimental::precision::u4", "void"}},
      {"b1", {"experimental::precision::b1", "void"}},
      {"s32", {"int", "int"}}};
  const auto [element, stored] = elements.at(form[2]);
  const std::string_view sum = elements.at(form[1]).first;
  const std::string shape = fmt::format("{}, {}, {}", tile.m, tile.n, tile.k);
  const auto more = form.pick<std::string_view>({{"satfinite", ", true"},
                                                 {"xor", ", experimental::bmmaBitOpXOR"},
                                                 {"and", ", experimental::bmmaBitOpAND"}});
  return on_tile(tile, 32,
                 fmt::format("using namespace nvcuda::wmma; fragment<matrix_a, {0}, {1}, row_major> A; "
                             "fragment<matrix_b, {0}, {1}, col_major> B; fragment<accumulator, {0}, {2}> C;\n"
                             "    load_matrix_sync(A, ({3}*)t.a, {4}); load_matrix_sync(B, ({3}*)t.b, {4}); "
                             "load_matrix_sync(C, ({2}*)t.c, {5}, mem_row_major);\n"
                             "    {6}(C, A, B, C{7}); store_matrix_sync(({2}*)t.d, C, {5}, mem_row_major);",
                             shape, element, sum, stored, tile.k, tile.n, form.opcode(), more));
}

}  // namespace intrincheck::suites
