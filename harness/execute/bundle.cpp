#include "harness/execute/bundle.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "harness/kernel/text.hpp"
#include "harness/ptx/syntax.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/json.hpp"
#include "harness/support/text.hpp"
#include "harness/toolchain/toolchain_json.hpp"

namespace intrincheck {
namespace {

constexpr int format_version = 1;
constexpr const char* manifest_name = "manifest.json";

bool is_bundle_file(const fs::path& file) {
  return file.filename() == manifest_name || glob_matches("module-*.ptx", file.filename()) ||
         glob_matches("module-*.cubin", file.filename());
}

class Reader {
 public:
  Reader(const fs::path& directory, const Catalog& catalog,
         const std::function<bool(const Kernel&, Target)>& wanted)
      : directory_(directory), catalog_(catalog), wanted_(wanted) {}

  Plan read(const Json& manifest) {
    for (const Json& stages : manifest.value("toolchains", Json::array()))
      plan_.toolchains.push_back(toolchain_from(stages));
    declared_ = plan_.toolchains.size();
    for (const Json& module : manifest.at("modules")) add_module(module);
    for (const Json& entry : manifest.value("others", Json::array())) add_other(entry);
    return std::move(plan_);
  }

 private:
  /// PTX from elsewhere names its compiler in words.
  const Toolchain& toolchain_of(const Json& entry) {
    if (entry.contains("toolchain")) {
      const std::size_t number = entry.at("toolchain");
      if (number >= declared_) throw UserError(fmt::format("there is no toolchain {}", number));
      return plan_.toolchains[number];
    }
    const Toolchain outside{
        {{.kind = ToolKind::external, .flags = {printable(entry.at("compiler").get<std::string>())}}}};
    const auto found = std::ranges::find(plan_.toolchains, outside.label(),
                                         [](const Toolchain& each) { return each.label(); });
    return found != plan_.toolchains.end() ? *found : plan_.toolchains.emplace_back(outside);
  }

  Job* add_job(const Json& entry, const Json& name) {
    const std::vector<Path> paths =
        entry.contains("path") ? std::vector{parse_path(entry.at("path").get<std::string>())} : all_paths();
    Kernel kernel = kernel_named(name.get<std::string>(), catalog_, paths, std::nullopt);
    const Target arch = parse_target(entry.at("arch").get<std::string>());
    if (!wanted_(kernel, arch)) return nullptr;
    return &plan_.add_job(plan_.kernels.emplace_back(std::move(kernel)), toolchain_of(entry), arch);
  }

  /// Checks a file against its hash, which only PTX from elsewhere may lack.
  std::string contents(const Json& module, const std::string& key) const {
    if (!module.contains(key)) return "";
    const fs::path name = module.at(key).get<std::string>();
    if (name.has_parent_path())
      throw UserError(printable(name.string()) + " is not a file name within the bundle");
    std::string bytes = key == "ptx" ? read_text(directory_ / name, ptx::max_source_bytes)
                                     : read_file(directory_ / name, 1024 * mebibyte);
    if ((module.contains("toolchain") || module.contains(key + "_hash")) &&
        module.at(key + "_hash") != hash_text(bytes)) {
      throw UserError(printable(name.string()) + " is damaged: its hash is not the manifest's");
    }
    return bytes;
  }

  void add_module(const Json& module) {
    Batch batch{.request = {&toolchain_of(module), parse_target(module.at("arch").get<std::string>()),
                            module.value("sweeps", false)}};
    Unit unit;
    for (const Json& name : module.at("programs")) {
      unit.members.push_back(batch.jobs.size());
      batch.jobs.push_back(add_job(module, name));
    }
    if (std::ranges::all_of(batch.jobs, [](const Job* job) { return job == nullptr; })) return;
    if (!module.contains("ptx")) throw UserError("a module has no ptx");
    unit.ptx = contents(module, "ptx");
    unit.cubin = contents(module, "cubin");
    batch.stored = Compiled{{std::move(unit)}, {}};
    plan_.batches.push_back(std::move(batch));
  }

  /// A program without a kernel: one that its target lacks, or that did not compile.
  void add_other(const Json& entry) {
    Job* const job = add_job(entry, entry.at("program"));
    if (job == nullptr || job->done) return;
    if (!entry.contains("tool")) throw UserError(job->kernel->name() + " has no kernel");
    const int signal = entry.value("signal", 0);
    using enum BuildError::Kind;
    const BuildError error{tool_kind_from(entry.at("tool")),
                           entry.value("hung", false) ? hung : (signal != 0 ? crashed : rejected),
                           printable(entry.at("diagnostic").get<std::string>(), 400), signal};
    plan_.batches.push_back({{job}, {job->toolchain}, Compiled{{}, {{0, error}}}});
  }

  const fs::path& directory_;
  const Catalog& catalog_;
  const std::function<bool(const Kernel&, Target)>& wanted_;
  Plan plan_;
  std::size_t declared_ = 0;
};

}  // namespace

BundleWriter::BundleWriter(fs::path directory) : directory_(std::move(directory)) {
  make_directories(directory_);
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory_)) files.push_back(entry.path());
  const bool has_modules =
      std::ranges::any_of(files, [](const fs::path& file) { return file.filename() != manifest_name; });
  if (!std::ranges::all_of(files, is_bundle_file) || (!files.empty() && !has_modules)) {
    throw UserError(printable(directory_.string()) +
                    " holds other files; a bundle needs a folder of its own");
  }
  for (const fs::path& file : files) fs::remove(file);
}

void BundleWriter::add(std::size_t number, const Batch& batch, const Compiled& compiled) {
  for (std::size_t u = 0; u < compiled.units.size(); ++u) {
    const Unit& unit = compiled.units[u];
    StoredUnit stored{{},
                      batch.request,
                      fmt::format("module-{:04}-{}", number, u),
                      hash_text(unit.ptx),
                      unit.cubin.empty() ? "" : hash_text(unit.cubin)};
    for (const std::size_t member : unit.members) stored.jobs.push_back(batch.jobs[member]);
    write_file(directory_ / (stored.name + ".ptx"), unit.ptx);
    if (!unit.cubin.empty()) write_file(directory_ / (stored.name + ".cubin"), unit.cubin);
    const std::scoped_lock lock(mutex_);
    units_.emplace(stored.name, stored);
  }
  const std::scoped_lock lock(mutex_);
  for (const Rejection& rejection : compiled.rejections)
    rejections_.emplace(batch.jobs[rejection.member], rejection);
}

void BundleWriter::finish(const Plan& plan) {
  Json toolchains = Json::array();
  std::map<const Toolchain*, std::size_t> numbers;
  for (const Toolchain& toolchain : plan.toolchains) {
    numbers[&toolchain] = toolchains.size();
    toolchains.push_back(json_of(toolchain));
  }
  const auto entry_for = [&](const Job& job) {
    return Json{{"toolchain", numbers.at(job.toolchain)},
                {"arch", job.target.name()},
                {"path", name_of(job.kernel->path())}};
  };

  Json modules = Json::array();
  std::set<const Job*> has_kernel;
  for (const auto& [name, unit] : units_) {
    Json& module = modules.emplace_back(entry_for(*unit.jobs.front()));
    module.update(
        {{"sweeps", unit.request.with_sweeps}, {"ptx", name + ".ptx"}, {"ptx_hash", unit.ptx_hash}});
    if (!unit.cubin_hash.empty())
      module.update({{"cubin", name + ".cubin"}, {"cubin_hash", unit.cubin_hash}});
    for (const Job* job : unit.jobs) module["programs"].push_back(job->kernel->name());
    has_kernel.insert(unit.jobs.begin(), unit.jobs.end());
  }
  Json others = Json::array();
  for (const Job& job : plan.jobs) {
    if (has_kernel.contains(&job)) continue;
    Json& entry = others.emplace_back(entry_for(job));
    entry["program"] = job.kernel->name();
    const auto found = rejections_.find(&job);
    if (found == rejections_.end()) continue;
    const BuildError& error = found->second.error;
    entry.update({{"tool", name_of(error.tool)}, {"diagnostic", error.message}});
    if (error.kind == BuildError::Kind::hung) entry["hung"] = true;
    if (error.kind == BuildError::Kind::crashed) entry["signal"] = error.signal;
  }
  write_file(directory_ / manifest_name, laid_out({{"format_version", format_version},
                                                   {"toolchains", toolchains},
                                                   {"modules", modules},
                                                   {"others", others}}));
}

Plan read_bundle(const fs::path& directory, const Catalog& catalog,
                 const std::function<bool(const Kernel&, Target)>& wanted) {
  std::optional<Plan> plan;
  read_json(directory / manifest_name, "bundle's manifest", format_version, [&](const Json& manifest) {
    try {
      plan.emplace(Reader(directory, catalog, wanted).read(manifest));
    } catch (const UserError& error) {
      throw UserError(fmt::format("the bundle {}: {}", printable(directory.string()), error.what()));
    }
  });
  if (plan->jobs.empty())
    throw UserError("the bundle " + printable(directory.string()) + " holds none of the chosen programs");
  return std::move(*plan);
}

}  // namespace intrincheck
