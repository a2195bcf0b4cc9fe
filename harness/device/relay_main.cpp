// intrincheck-relay GPU SECONDS launches kernels for a process whose own driver a kernel has ruined.
#include <cstdio>
#include <map>

#include "harness/device/gpu.hpp"
#include "harness/device/relay_messages.hpp"

namespace intrincheck::relay {
namespace {

template <class T>
T received(std::size_t count) {
  T values(count, {});
  if (std::fread(values.data(), sizeof values[0], count, stdin) != count)
    throw UserError("a request was cut off");
  return values;
}

template <class T>
void send(std::span<const T> values) {
  if (std::fwrite(values.data(), sizeof(T), values.size(), stdout) != values.size())
    throw UserError("cannot reply");
}

void serve(int ordinal, std::chrono::seconds kernel_limit) {
  const std::unique_ptr<Device> gpu = open_gpu(ordinal, kernel_limit);
  std::map<std::uint64_t, std::unique_ptr<Module>> modules;
  for (Request request; std::fread(&request, sizeof request, 1, stdin) == 1;) {
    for (const std::uint64_t number : received<Column>(request.unloads)) modules.erase(number);
    const auto ptx = received<std::string>(request.ptx_bytes);
    const auto cubin = received<std::string>(request.cubin_bytes);
    if (!modules.contains(request.module)) modules[request.module] = gpu->load(ptx, cubin);
    const Launch launch{request.position, request.feed, request.cases, received<Column>(request.inputs),
                        request.outputs};
    Reply reply;
    Column outputs;
    std::string message;
    try {
      outputs = modules.at(request.module)->launch(launch);
    } catch (const KernelFault& fault) {
      std::tie(reply.status, message) = std::pair(Reply::Status::faulted, fault.what());
    } catch (const std::runtime_error& error) {
      std::tie(reply.status, message) = std::pair(Reply::Status::broken, error.what());
    }
    reply = {reply.status, gpu->is_lost(), outputs.size(), message.size()};
    send<Reply>({&reply, 1});
    send<Bits>(outputs);
    send<char>(message);
    if (std::fflush(stdout) != 0) return;
  }
}

}  // namespace
}  // namespace intrincheck::relay

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> words(argv, argv + argc);
    if (words.size() != 3) throw intrincheck::UserError("only intrincheck starts this program");
    intrincheck::relay::serve(std::stoi(words[1]), std::chrono::seconds(std::stoi(words[2])));
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs((std::string("intrincheck-relay: ") + error.what() + "\n").c_str(), stderr));
    return 2;
  }
}
