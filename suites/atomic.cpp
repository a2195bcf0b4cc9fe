// The arithmetic of atomic operations. Each thread has a cell of its own, which holds a, and brings b to it.
// The results are what the cell then holds and, except for red, what the operation returned.
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

/// The fences keep the compiler from seeing through the cell. No launch has more threads than there are
/// cells.
constexpr const char* cells = R"(__device__ uint4 global_cells[1 << 20];
template <bool is_shared, class T, class F> __device__ T in_cell(T a, F act) {
  __shared__ uint4 shared_cells[256];
  T* cell = (T*)(is_shared ? shared_cells + threadIdx.x : global_cells + (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x);
  *cell = a; asm volatile("" ::: "memory"); act(cell); asm volatile("" ::: "memory"); return *cell;
}
)";

Draft atomic(const std::string& operation, Type type, bool is_shared, bool returns) {
  const bool flushes = type.format == f32 && !is_shared;
  const Update change = Form(operation, {}).update().value();
  const Meaning update = lanewise(
      type, {type, type}, [=](const Terms& x) { return updated(change, type.format, flushes, x[0], x[1]); });
  const auto meaning = [=](const Terms& x) {
    Outcomes outcomes = update(x);
    if (returns) outcomes.emplace_back(x[0]);
    return outcomes;
  };
  return Draft(times(returns ? 2 : 1, type), {type, type}, meaning)
      .shape(type.format.is_float() && operation == "add" ? Shape::sum : Shape::plain)
      .unobserved();
}

std::string in_cell(bool is_shared, const std::string& action) {
  return fmt::format("@0 = in_cell<{}>($0, [&](decltype(@0)* cell) {{ {} }});", is_shared, action);
}

Draft atomic_instruction(const Form& f) {
  const int count = f.pick({{"v2", 2}, {"v4", 4}, {"v8", 8}}, 1);
  const Type element = f.type();
  const Type type = packed(element.format, element.lanes * count);
  const bool returns = f.has("atom");
  const bool is_shared = f.has("shared");

  std::vector<std::string> outputs;
  std::vector<std::string> inputs{is_shared ? "\"r\"((u32)__cvta_generic_to_shared(cell))"
                                            : "\"l\"(__cvta_generic_to_global(cell))"};
  const char letter = std::map<int, char>{{16, 'h'}, {32, 'r'}, {64, 'l'}}.at(element.width);
  for (int k = 0; k < count; ++k) {
    if (returns) outputs.push_back(fmt::format("\"={}\"(old.e[{}])", letter, k));
    inputs.push_back(fmt::format("\"{}\"(value.e[{}])", letter, k));
  }
  const auto registers = [&](std::size_t first) {
    std::vector<std::string> names(count);
    for (std::string& name : names) name = fmt::format("%{}", first++);
    return count == 1 ? names.front() : fmt::format("{{{}}}", fmt::join(names, ", "));
  };
  const std::string ptx = fmt::format("{} {}[%{}], {};", f.name(), returns ? registers(0) + ", " : "",
                                      outputs.size(), registers(outputs.size() + 1));
  const std::string action = fmt::format(
      "struct Elements {{ u{} e[{}]; }} value = as<Elements>($1), old; {}{}", element.width, count,
      inline_ptx(ptx, fmt::format("{} : {} : \"memory\"", fmt::join(outputs, ", "), fmt::join(inputs, ", "))),
      returns ? " @1 = as<decltype(@1)>(old);" : "");
  return atomic(f[2], type, is_shared, returns)
      .wrapped(in_cell(is_shared, action), cells)
      .since(count > 1 || type.format == bf16 ? 90 : 70);
}

/// "atomicAdd_block.f32.shared"
Draft builtin(const Form& f) {
  std::string operation = f[0];
  operation.front() = static_cast<char>(operation.front() - 'A' + 'a');
  const Type type = f.has("f32x4") ? packed(f32, 4) : f.type();
  const std::string action = type.words() > 1 ? "@1 = as<decltype(@1)>(" + std::string(f.opcode()) +
                                                    "((float4*)cell, as<float4>($1)));"
                                              : "@1 = " + std::string(f.opcode()) + "(cell, $1);";
  return atomic(operation, type, f.has("shared"), true)
      .wrapped(in_cell(f.has("shared"), action), cells)
      .since(type.format == f32 && type.lanes > 1 ? 90 : 70);
}

}  // namespace

void declare_atomic(Catalog& catalog) {
  Table table(catalog, "atomic");
  const auto each_with = [](std::string_view before, std::initializer_list<std::string_view> patterns,
                            std::string_view after) {
    std::string all;
    for (const std::string_view pattern : patterns) all += fmt::format("{}{}{} ", before, pattern, after);
    return all;
  };
  table.ptx(each_with("{atom,red}.{global,shared}.",
                      {"{add}.{u32,s32,u64,f32,f64}", "{min,max}.{u32,s32,u64,s64}", "{inc,dec}.u32",
                       "{and,or,xor}.{b32,b64}", "{add}.noftz.{f16,f16x2,bf16,bf16x2}"},
                      "") +
                each_with("{atom,red}.{global}.",
                          {"{add}.{v2,v4}.f32", "{add,min,max}.noftz.{v2,v4,v8}.{f16,bf16}",
                           "{add,min,max}.noftz.{v2,v4}.{f16x2,bf16x2}"},
                          ""),
            "the cell becomes op(cell, b); an f32 add flushes subnormals in global memory and keeps them in "
            "shared (PTX ISA 9.7.13.5)",
            atomic_instruction);
  table.cuda(
      each_with("atomic",
                {"{Add}{,_block,_system}.{s32,u32,u64,f32,f64}", "{Add}.{f16,f16x2,bf16,bf16x2}",
                 "{Sub}{,_block,_system}.{s32,u32}",
                 "{Min,Max,And,Or,Xor}{,_block,_system}.{s32,u32,s64,u64}", "{Inc,Dec}{,_block,_system}.u32"},
                ".{global,shared}") +
          "atomic{Add}{,_block,_system}.{f32x2,f32x4}.global",
      "the cell becomes op(cell, b), and its old value is returned (CUDA Programming Guide, atomic "
      "functions)",
      builtin);
}

}  // namespace intrincheck::suites
