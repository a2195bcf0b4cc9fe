// The video instructions. A name's part after the slash lists the selectors of d, a, b and c; w is a whole
// word.
#include <algorithm>
#include <map>

#include "harness/support/text.hpp"
#include "reference/ops/buggy.hpp"
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

/// The selectors of a form. A leading n negates the operand.
class Selectors {
 public:
  explicit Selectors(const Form& f) {
    const auto slash = f.name().find('/');
    if (slash == std::string::npos) return;
    const auto words = split(std::string_view(f.name()).substr(slash + 1), ".");
    std::ranges::copy(words, words_.begin());
  }

  bool negates(std::size_t place) const { return words_.at(place).starts_with('n'); }
  std::string selector(std::size_t place) const {
    const std::string selected = words_.at(place).substr(negates(place) ? 1 : 0);
    return selected == "w" ? "" : selected;
  }

  Part part(std::size_t place, Kind kind) const {
    const std::string selected = selector(place);
    if (selected.empty()) return {{kind, 32}};
    const std::uint8_t width = selected.front() == 'b' ? 8 : 16;
    return {{kind, width}, (selected.back() - '0') * width};
  }

  std::string code(const Form& f, std::size_t operands) const {
    std::string text(f.instruction());
    for (std::size_t place = 0; place <= operands; ++place) {
      text += place == 0 ? " @0" : (negates(place) ? ", -$" : ", $") + std::to_string(place - 1);
      if (!selector(place).empty()) text += "." + selector(place);
    }
    return text + ";";
  }

 private:
  std::array<std::string, 4> words_{"w", "w", "w", "w"};
};

/// The parts of a Video that scalar and SIMD forms spell alike. The types of d, a and b are set for whole
/// words.
Video video_of(const Form& f) {
  using enum VideoOperation;
  const std::map<std::string_view, VideoOperation> operations{
      {"vadd", add},        {"vsub", subtract},    {"vabsdiff", absolute_difference},
      {"vmin", minimum},    {"vmax", maximum},     {"vavrg", average},
      {"vshl", shift_left}, {"vshr", shift_right}, {"vset", compare}};
  Video video;
  video.operation = operations.at(f.opcode().substr(0, f.opcode().find_first_of("24")));
  const bool compares = video.operation == compare;
  video.d.format = compares ? u32 : f.type(0).format;
  video.a.format = f.type(compares ? 0 : 1).format;
  video.b.format = f.type(compares ? 1 : 2).format;
  video.saturates = f.has("sat");
  video.second = f.pick<SecondOperation>(
      {{"add", SecondOperation::add}, {"min", SecondOperation::minimum}, {"max", SecondOperation::maximum}});
  video.excess = excess_of(f);
  for (const std::string_view relation : {"eq", "ne", "lt", "le", "gt", "ge"}) {
    if (f.has(relation)) video.relation = relation_named(relation);
  }
  return video;
}

Type holding(const Part& part) { return packed(part.format, 32 / part.format.width); }

Draft scalar_form(const Form& f) {
  const Selectors selectors(f);
  Video video = video_of(f);
  video.d = selectors.part(0, video.d.format.kind);
  video.a = selectors.part(1, video.a.format.kind);
  video.b = selectors.part(2, video.b.format.kind);
  std::vector<Type> operands{holding(video.a), holding(video.b)};
  operands.back().is_amount = video.is_shift();
  if (video.merges() || video.second != SecondOperation::none) operands.push_back(holding(video.d));
  return whole(word, operands, [video](const Terms& x) { return scalar_video(video, x); })
      .buggy_semantics([video](const Terms& x) { return Outcomes{buggy_scalar_video(video, x)}; })
      .code(selectors.code(f, operands.size()));
}

Draft mad_form(const Form& f) {
  const Selectors selectors(f);
  const VideoMad mad{selectors.part(1, f.type(1).format.kind),
                     selectors.part(2, f.type(2).format.kind),
                     selectors.negates(1) != selectors.negates(2),
                     selectors.negates(3),
                     f.has("po"),
                     f.has("sat"),
                     f.pick({{"shr7", 7}, {"shr15", 15}}, 0)};
  return whole(word, {holding(mad.a), holding(mad.b), word},
               [mad](const Terms& x) { return video_mad(mad, x); })
      .buggy_semantics([mad](const Terms& x) { return Outcomes{buggy_video_mad(mad, x)}; })
      .code(selectors.code(f, 3));
}

/// A selector such as b3210 lists its lanes from the highest down.
LaneChoice lanes_of(const Selectors& selectors, int lanes) {
  LaneChoice choice = LaneChoice::straight(lanes);
  if (selectors.selector(0).empty()) return choice;
  choice.written = 0;
  for (const char lane : selectors.selector(0).substr(1))
    choice.written |= 1U << static_cast<unsigned>(lane - '0');
  const auto count = static_cast<std::size_t>(lanes);
  for (std::size_t lane = 0; lane < count; ++lane) {
    choice.a.at(lane) = selectors.selector(1).at(count - lane) - '0';
    choice.b.at(lane) = selectors.selector(2).at(count - lane) - '0';
  }
  return choice;
}

Draft simd_form(const Form& f) {
  const Selectors selectors(f);
  const int lanes = f.opcode().back() - '0';
  Video video = video_of(f);
  for (Part* part : {&video.d, &video.a, &video.b})
    part->format.width = static_cast<std::uint8_t>(32 / lanes);
  const Type result = video.second == SecondOperation::add ? word : holding(video.d);
  return whole(result, {holding(video.a), holding(video.b), word},
               [video, choice = lanes_of(selectors, lanes)](const Terms& x) {
                 return simd_video(video, choice, x);
               })
      .code(selectors.code(f, 3));
}

}  // namespace

void declare_video(Catalog& catalog) {
  const std::string two = ".{u32,s32}.{u32,s32}";
  const std::string three = two + ".{u32,s32}";
  const std::string relations = ".{eq,ne,lt,le,gt,ge}";

  Table scalars(catalog, "video_scalar", Chaining::rarely);
  constexpr std::string_view scalar_rule =
      "the operation on 33-bit values, clamped with .sat, then combined with or merged into c (PTX ISA "
      "9.7.18.1)";
  scalars.ptx("v{add,sub,absdiff,min,max}" + three + "{,.sat}{,.add,.min,.max} v{shl,shr}" + two +
                  ".u32{,.sat}.{clamp,wrap}{,.add,.min,.max} vset" + two + relations + "{,.add,.min,.max}",
              scalar_rule, scalar_form);
  scalars.ptx(
      "{vadd.s32.u32.s32,vsub.u32.s32.u32.sat,vabsdiff.s32.s32.s32.sat,vmax.s32.s32.u32,vshr.s32.s32.u32."
      "clamp,vset.s32.u32.lt}"
      "/{w.b0.h1,w.h0.b3,b0.b1.b2,b1.b2.w,b2.b3.b0,b3.w.b1,h0.h1.b1,h1.b2.h0}",
      scalar_rule, scalar_form);
  constexpr std::string_view mad_rule =
      "a * b + c exactly, then scaled, then clamped with .sat (PTX ISA 9.7.18.1.3)";
  scalars.ptx("vmad" + three + "{,.po}{,.sat}{,.shr7,.shr15}", mad_rule, mad_form);
  scalars.ptx(
      "vmad.s32.{s32.u32,u32.u32}{,.sat.shr7}/{w.h0.b1.w,w.nb3.h1.w,w.b2.nb0.w,w.nh1.nb2.w,w.b1.h0.nw}",
      mad_rule, mad_form);

  Table simd(catalog, "video_simd", Chaining::rarely);
  constexpr std::string_view simd_rule =
      "the operation on each chosen lane, clamped with .sat, then merged with or added to c (PTX ISA "
      "9.7.18.2)";
  simd.ptx(
      "v{add,sub,avrg,absdiff,min,max}{2,4}" + three + "{,.sat,.add} vset{2,4}" + two + relations + "{,.add}",
      simd_rule, simd_form);
  simd.ptx(
      "{vadd2.s32.u32.s32.sat,vsub2.u32.s32.s32.add,vavrg2.s32.s32.s32,vset2.s32.u32.lt}/"
      "{h0.h01.h23,h1.h32.h10,h10.h20.h13} "
      "{vadd4.s32.u32.s32.sat,vsub4.u32.s32.s32.add,vabsdiff4.u32.u32.u32,vset4.s32.u32.lt}"
      "/{b0.b0123.b4567,b31.b7654.b3210,b210.b0000.b7777,b3210.b6420.b1357}",
      simd_rule, simd_form);
}

}  // namespace intrincheck::suites
