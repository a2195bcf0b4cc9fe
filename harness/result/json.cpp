#include "harness/result/json.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/result/conclusion.hpp"
#include "harness/result/migration.hpp"
#include "harness/support/json.hpp"
#include "harness/support/text.hpp"
#include "harness/toolchain/toolchain_json.hpp"

namespace intrincheck {

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by their arguments.
void to_json(Json& json, Execution execution) { json = name_of(execution); }

void from_json(const Json& json, Execution& execution) {
  const std::optional<Execution> named = parse_execution(json.get<std::string>());
  if (!named) throw UserError("unknown execution " + printable(json.dump()));
  execution = *named;
}
// NOLINTEND(misc-use-internal-linkage)

namespace {

constexpr int format_version = 1;

/// Each record lists its fields once, for writing and for reading. An `extra` field is left out when it is
/// empty.
struct Writer {
  Json& json;

  template <class T>
  void field(const char* key, const T& value) {
    json[key] = value;
  }
  template <class T>
  void extra(const char* key, const T& value) {
    if (value != T{}) json[key] = value;
  }
};

struct Reader {
  const Json& json;

  template <class T>
  void field(const char* key, T& value) {
    json.at(key).get_to(value);
  }
  template <class T>
  void extra(const char* key, T& value) {
    if (json.contains(key)) field(key, value);
  }
};

void count_fields(auto io, auto& counts) {
  io.field("checked", counts.checked);
  io.field("mismatched", counts.mismatched);
  io.field("unjudged", counts.unjudged);
  io.field("drifted", counts.drifted);
  io.extra("known_cases", counts.known);
}

void result_fields(auto io, auto& result) {
  io.field("op", result.op);
  io.field("arch", result.arch);
  count_fields(io, result.counts);
  io.extra("program", result.program);
  io.extra("family", result.family);
  io.extra("toolchain", result.toolchain);
  io.extra("device", result.device);
  io.extra("execution", result.execution);

  io.extra("chains", result.chains.count);
  io.extra("chains_failed", result.chains.failed);
  io.extra("chains_left_out", result.chains.left_out);
  io.extra("chains_not_run", result.chains.not_run);
  io.extra("output_unjudged", result.is_output_unjudged);
  io.extra("note", result.note);
  io.extra("lowering", result.code.lowering);
  io.extra("instructions", result.code.instructions);
  io.extra("machine_code", result.code.machine_code);
  io.extra("unconfirmed_forms", result.code.unconfirmed_forms);
  io.extra("fingerprint", result.fingerprint);
  io.extra("digest", result.digest);
  io.extra("spared", result.unexpected_passes);
  io.extra("rule", result.rule);
}

void finding_fields(auto io, auto& finding) {
  io.field("ops", finding.ops);
  io.field("program", finding.program);
  io.field("expected", finding.expected.bits);
  io.field("actual", finding.actual.bits);
  io.extra("expected_value", finding.expected.meaning);
  io.extra("actual_value", finding.actual.meaning);
  io.extra("message", finding.message);
  io.extra("known_issue", finding.known);
  io.field("count", finding.count);
  io.extra("signal", finding.signal);
  io.extra("unstable", finding.is_unstable);
  io.extra("evidence", finding.evidence);
  io.extra("variants", finding.variants);
  io.extra("origins", finding.origins);
  io.extra("sass", finding.sass);
  io.extra("unoptimised_sass", finding.unoptimised_sass);
}

void accuracy_fields(auto io, auto& accuracy) {
  io.field("documented", accuracy.documented);
  io.field("worst", accuracy.worst);
  io.field("at", accuracy.at);
  io.field("bounded", accuracy.is_bounded);
  io.field("severity", accuracy.severity);
  io.extra("profile", accuracy.profile);
}

void environment_fields(auto io, auto& environment) {
  io.field("suite_version", environment.suite_version);
  io.field("command", environment.command);
  io.field("driver", environment.driver);
  io.field("driver_cuda", environment.driver_cuda);
  io.field("tools", environment.tools);
  io.extra("toolkits", environment.toolkits);
  io.extra("disassembler", environment.disassembler);
  io.extra("confirmed_on", environment.confirmed_on);
  io.field("flags", environment.flags);
  io.field("patterns", environment.patterns);
  io.field("tier", environment.tier);
  io.field("seed", environment.seed);
  io.extra("more_seeds", environment.more_seeds);
  io.extra("shard", environment.shard.number);
  io.extra("shards", environment.shard.count);
  io.extra("plan", environment.plan);
}

Json json_of(const Finding& finding) {
  Json json;
  finding_fields(Writer{json}, finding);
  json["operands"] = json["operand_values"] = Json::array();
  for (const Shown& operand : finding.operands) {
    json["operands"].push_back(operand.bits);
    json["operand_values"].push_back(operand.meaning);
  }
  if (finding.fingerprint != 0) json["fingerprint"] = fmt::format("{:016x}", finding.fingerprint);
  json["symptom"] = name_of(finding.symptom);
  json["stage"] = name_of(finding.stage);
  json["known"] = !finding.known.empty();
  return json;
}

Finding finding_from(const Json& json) {
  Finding finding;
  finding_fields(Reader{json}, finding);
  for (const Json& operand : json.at("operands"))
    finding.operands.push_back({operand, json.at("operand_values").at(finding.operands.size())});
  finding.stage = parse_stage(json.at("stage").get<std::string>()).value_or(Stage::undetermined);
  finding.fingerprint = parse_number<std::uint64_t>(json.value("fingerprint", ""), 16).value_or(0);
  if (json.contains("symptom"))
    finding.symptom = parse_symptom(json.at("symptom").get<std::string>()).value_or(Symptom::other);
  else
    infer_symptom(finding);
  return finding;
}

Json json_of(const Result& result) {
  Json json{{"op", result.op},
            {"path", name_of(result.path)},
            {"arch", result.arch},
            {"verdict", name_of(result.verdict)}};
  result_fields(Writer{json}, result);

  if (result.execution == Execution::sass && result.counts.checked > 0)
    json["forms_confirmed"] = result.code.unconfirmed_forms.empty();
  // A rule is only of use beside a finding.
  if (result.findings.empty()) json.erase("rule");
  if (result.accuracy) accuracy_fields(Writer{json["accuracy"]}, *result.accuracy);
  if (result.drift) json["drift"] = json_of(*result.drift);
  return json;
}

Result result_from(const Json& json) {
  Result result;
  result_fields(Reader{json}, result);
  if (result.program.empty()) result.program = result.op;
  result.path = parse_path(json.at("path").get<std::string>());
  const std::string verdict = json.at("verdict");
  const auto* const found =
      std::ranges::find(all_verdicts, verdict, [](Verdict each) { return name_of(each); });
  if (found == all_verdicts.end()) throw UserError("unknown verdict '" + printable(verdict) + "'");
  result.verdict = *found;
  if (json.contains("accuracy")) accuracy_fields(Reader{json.at("accuracy")}, result.accuracy.emplace());
  if (json.contains("drift")) result.drift = finding_from(json.at("drift"));
  return result;
}

Json json_of(const Summary& summary) {
  Json json;
  count_fields(Writer{json}, summary.counts);
  for (const Verdict verdict : all_verdicts)
    json["verdicts"][std::string(name_of(verdict))] = summary.count(verdict);
  json["new_failures"] = summary.failures();
  json["known_defects"] = summary.known.size();
  json["stopped_failing"] = summary.stopped_failing;
  json["judged_hardware"] = summary.judged_hardware;
  return json;
}

Json json_of(const Environment& environment) {
  Json json{{"gpu", Json::array()}};
  for (const GpuRecord& gpu : environment.gpus)
    json["gpu"].push_back({{"name", gpu.name}, {"arch", gpu.arch}});
  environment_fields(Writer{json}, environment);
  return json;
}

}  // namespace

std::string to_json(std::span<const Result> results) {
  Json all = Json::array();
  for (const Result& result : results) {
    Json& json = all.emplace_back(json_of(result));
    json["rule"] = result.rule;
    json["findings"] = Json::array();
    for (const Finding& finding : result.findings) json["findings"].push_back(json_of(finding));
  }
  return compact(all);
}

std::vector<Result> parse_results(std::string_view text) {
  std::vector<Result> results;
  for (const Json& json : parse_json(text, "a list of results")) {
    results.push_back(result_from(json));
    for (const Json& finding : json.at("findings")) results.back().findings.push_back(finding_from(finding));
  }
  return results;
}

std::string to_json(const Report& report) {
  Json results = Json::array();
  Json findings = Json::array();
  const std::map<const Result*, Reach> reaches = reach_of(report.results);
  for (const Result& result : report.results) {
    for (const Finding& finding : result.findings) {
      Json& json = findings.emplace_back(json_of(finding));
      json.update({{"path", name_of(result.path)},
                   {"arch", result.arch},
                   {"toolchain", result.toolchain},
                   {"result", results.size()}});
      if (const auto reach = reaches.find(&result); reach != reaches.end())
        json.update({{"affected", reach->second.affected}, {"unaffected", reach->second.unaffected}});
    }
    results.push_back(json_of(result));
  }
  Json json{{"format_version", format_version},
            {"complete", report.complete},
            {"seconds", report.seconds},
            {"environment", json_of(report.environment)},
            {"summary", json_of(summarize(report.results))},
            {"known_issues", report.known_issues},
            {"findings", nullptr},
            {"results", nullptr}};
  Writer{json}.extra("empty_shard", report.is_empty_shard);
  for (const auto& [label, toolchain] : report.toolchains)
    json["environment"]["toolchains"][label] = json_of(toolchain);
  json["findings"] = std::move(findings);
  json["results"] = std::move(results);
  return laid_out(json);
}

Report read_report(const fs::path& file) {
  Report report;
  read_json(file, "report", format_version, [&](const Json& json) {
    environment_fields(Reader{json.at("environment")}, report.environment);
    for (const Json& gpu : json.at("environment").at("gpu"))
      report.environment.gpus.push_back({gpu.at("name"), gpu.at("arch")});
    Reader reader{json};
    reader.field("complete", report.complete);
    reader.extra("empty_shard", report.is_empty_shard);
    reader.field("seconds", report.seconds);
    reader.field("known_issues", report.known_issues);
    for (const Json& result : json.at("results")) report.results.push_back(result_from(result));
    const Json toolchains = json.at("environment").value("toolchains", Json::object());
    for (const auto& [label, stages] : toolchains.items()) report.toolchains[label] = toolchain_from(stages);
    if (toolchains.empty()) infer_toolchains(report);
    for (const Json& finding : json.at("findings")) {
      const std::size_t position = finding.at("result");
      if (position >= report.results.size())
        throw UserError(printable(file.string()) + " has a finding for a result that it lacks");
      report.results[position].findings.push_back(finding_from(finding));
    }
  });
  return report;
}

}  // namespace intrincheck
