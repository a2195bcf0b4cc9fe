#include "tests/support/flawed_assembler.hpp"

#include <regex>

#include "harness/device/ptx/model.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

class FlawedAssembler final : public Device {
 public:
  FlawedAssembler(const std::string& pattern, std::string replacement, Flawed when)
      : pattern_(pattern), replacement_(std::move(replacement)), when_(when) {}

  const DeviceInfo& info() const override { return info_; }
  void stage(const Columns& /*inputs*/) override {}

  std::unique_ptr<Module> load(const std::string& ptx, const std::string& cubin) override {
    // A cubin notes the options that it was made with.
    const bool applies =
        when_ == Flawed::always || (when_ == Flawed::jit ? cubin.empty() : !contains(cubin, "-O 0"));
    return model_->load(applies ? std::regex_replace(ptx, pattern_, replacement_) : ptx, "");
  }

 private:
  DeviceInfo info_{"Flawed GPU", gpu_capabilities, observed_arch, "0.0", "13.0"};
  std::unique_ptr<Device> model_ = open_model(suites::catalog());
  std::regex pattern_;
  std::string replacement_;
  Flawed when_;
};

}  // namespace

std::unique_ptr<Device> flawed_assembler(const std::string& pattern, std::string replacement, Flawed when) {
  return std::make_unique<FlawedAssembler>(pattern, std::move(replacement), when);
}

}  // namespace intrincheck::test
