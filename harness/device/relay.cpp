#include "harness/device/relay.hpp"

#include "harness/device/relay_messages.hpp"
#include "harness/support/error.hpp"

namespace intrincheck {

namespace {

/// What the helper says of the machine, as against the helper's own end.
class BadEnvironment : public UserError {
 public:
  using UserError::UserError;
};

}  // namespace

class Relay::RelayedModule final : public Module {
 public:
  RelayedModule(Relay& relay, const std::string& ptx, const std::string& cubin)
      : relay_(relay),
        ptx_(cubin.empty() ? ptx : ""),
        cubin_(cubin),
        direct_(relay.device_.load(ptx, cubin)),
        number_(relay.module_count_++) {}
  RelayedModule(const RelayedModule&) = delete;
  RelayedModule& operator=(const RelayedModule&) = delete;
  ~RelayedModule() override { relay_.unload(number_); }

  Column launch(const Launch& launch) override {
    try {
      return direct_->launch(launch);
    } catch (const CannotRun&) {
      return relay_.launch(number_, ptx_, cubin_, launch);
    }
  }
  Columns digest(std::size_t position, const Program& program, const SweepLayout& layout) override {
    return direct_->digest(position, program, layout);
  }
  void fetch(std::size_t position, const Program& program, const SweepLayout& layout, Blocks blocks,
             const std::function<void(const Fetched&)>& use) override {
    direct_->fetch(position, program, layout, blocks, use);
  }

 private:
  Relay& relay_;
  std::string ptx_;
  std::string cubin_;
  std::unique_ptr<Module> direct_;
  std::uint64_t number_;
};

std::unique_ptr<Module> Relay::load(const std::string& ptx, const std::string& cubin) {
  return info().ordinal ? std::make_unique<RelayedModule>(*this, ptx, cubin) : device_.load(ptx, cubin);
}

void Relay::unload(std::uint64_t module) {
  const std::scoped_lock lock(mutex_);
  if (loaded_.erase(module) > 0) unloads_.push_back(module);
}

Column Relay::launch(std::uint64_t module, const std::string& ptx, const std::string& cubin,
                     const Launch& launch) {
  const std::scoped_lock lock(mutex_);
  if (has_given_up_) throw CannotRun("a kernel has left the GPU unusable, also for a new process");
  try {
    if (!helper_) {
      loaded_.clear();
      helper_.emplace(Command{program_directory() / "intrincheck-relay",
                              std::to_string(info().ordinal.value()), std::to_string(kernel_limit_.count())});
    }
    return ask(module, ptx, cubin, launch);
  } catch (const BadEnvironment&) {
    throw;
  } catch (const UserError& error) {
    has_given_up_ = true;
    throw CannotRun(error.what());
  }
}

Column Relay::ask(std::uint64_t module, const std::string& ptx, const std::string& cubin,
                  const Launch& launch) {
  Coprocess& helper = helper_.value();
  const bool is_new = loaded_.insert(module).second;
  const Column unloads = std::exchange(unloads_, {});
  const relay::Request request{module,
                               unloads.size(),
                               is_new ? ptx.size() : 0,
                               is_new ? cubin.size() : 0,
                               launch.position,
                               launch.feed,
                               launch.cases,
                               launch.inputs.size(),
                               launch.outputs};
  helper.send(std::as_bytes(std::span(&request, 1)));
  helper.send(std::as_bytes(std::span(unloads)));
  helper.send(std::as_bytes(std::span(ptx.data(), request.ptx_bytes)));
  helper.send(std::as_bytes(std::span(cubin.data(), request.cubin_bytes)));
  helper.send(std::as_bytes(std::span(launch.inputs)));

  relay::Reply reply;
  helper.receive(std::as_writable_bytes(std::span(&reply, 1)));
  Column outputs(reply.outputs);
  std::string message(reply.message_bytes, ' ');
  helper.receive(std::as_writable_bytes(std::span(outputs)));
  helper.receive(std::as_writable_bytes(std::span(message)));
  if (reply.is_lost) helper_.reset();
  if (reply.status == relay::Reply::Status::faulted) throw KernelFault(message);
  if (reply.status == relay::Reply::Status::broken) throw BadEnvironment(message);
  return outputs;
}

}  // namespace intrincheck
