// intrincheck-nvrtc: NVRTC as a program, so that compilations run in parallel and a crash costs only one.
//
//   LIBRARY                          prints the library's path and its targets
//   LIBRARY --version                prints the PTX of an empty program
//   LIBRARY SOURCE OUTPUT OPTION...  writes OUTPUT.ptx and, for an sm_ target, OUTPUT.cubin
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>

#include <nvrtc.h>

#include "harness/support/shared_library.hpp"

namespace intrincheck {
namespace {

using Arguments = std::vector<std::string>;

class Compilation {
 public:
  Compilation(const SharedLibrary& nvrtc, const std::string& source, Arguments options) : nvrtc_(nvrtc) {
    int major = 0;
    int minor = 0;
    INTRINCHECK_FUNCTION(nvrtc, nvrtcVersion)(&major, &minor);
    // From 12.9 on, NVRTC starts the driver to look in its cache unless it is told not to.
    if (std::pair(major, minor) >= std::pair(12, 9)) options.emplace_back("--no-cache");
    std::vector<const char*> pointers;
    for (const std::string& option : options) pointers.push_back(option.c_str());
    INTRINCHECK_FUNCTION(nvrtc, nvrtcCreateProgram)(&kernel_, source.c_str(), "module.cu", 0, nullptr,
                                                    nullptr);
    result_ = INTRINCHECK_FUNCTION(nvrtc, nvrtcCompileProgram)(kernel_, static_cast<int>(pointers.size()),
                                                               pointers.data());
  }

  bool succeeded() const { return result_ == NVRTC_SUCCESS; }
  std::string log() const {
    return text(INTRINCHECK_FUNCTION(nvrtc_, nvrtcGetProgramLogSize),
                INTRINCHECK_FUNCTION(nvrtc_, nvrtcGetProgramLog));
  }
  std::string ptx() const {
    return text(INTRINCHECK_FUNCTION(nvrtc_, nvrtcGetPTXSize), INTRINCHECK_FUNCTION(nvrtc_, nvrtcGetPTX));
  }
  std::string cubin() const {
    return bytes(INTRINCHECK_FUNCTION(nvrtc_, nvrtcGetCUBINSize),
                 INTRINCHECK_FUNCTION(nvrtc_, nvrtcGetCUBIN));
  }

 private:
  std::string bytes(decltype(nvrtcGetPTXSize)* get_size, decltype(nvrtcGetPTX)* get) const {
    std::size_t size = 0;
    get_size(kernel_, &size);
    std::string contents(size, '\0');
    if (size > 0) get(kernel_, contents.data());
    return contents;
  }

  std::string text(decltype(nvrtcGetPTXSize)* get_size, decltype(nvrtcGetPTX)* get) const {
    const std::string contents = bytes(get_size, get);
    return contents.substr(0, contents.find('\0'));
  }

  const SharedLibrary& nvrtc_;
  nvrtcProgram kernel_ = nullptr;
  nvrtcResult result_ = NVRTC_SUCCESS;
};

void save(const std::string& path, const std::string& contents) {
  if (contents.empty()) return;
  if (!(std::ofstream(path, std::ios::binary) << contents << std::flush))
    throw UserError("cannot write " + path);
}

/// NVRTC opens its builtins by name, which fails where its folder is not on the loader's path.
std::filesystem::path load_builtins(const SharedLibrary& nvrtc) {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(INTRINCHECK_FUNCTION(nvrtc, nvrtcVersion)), &info);
  const std::filesystem::path library = std::filesystem::canonical(info.dli_fname);
  int major = 0;
  int minor = 0;
  INTRINCHECK_FUNCTION(nvrtc, nvrtcVersion)(&major, &minor);
  const SharedLibrary builtins(library.parent_path() / ("libnvrtc-builtins.so." + std::to_string(major) +
                                                        "." + std::to_string(minor)));
  return library;
}

int run(const Arguments& arguments) {
  if (arguments.empty())
    throw UserError("usage: intrincheck-nvrtc LIBRARY [--version | SOURCE OUTPUT OPTION...]");
  const SharedLibrary nvrtc(arguments[0]);
  if (!nvrtc.is_open()) throw UserError(nvrtc.problem());
  const std::filesystem::path library = load_builtins(nvrtc);
  if (arguments.size() == 1) {
    int count = 0;
    INTRINCHECK_FUNCTION(nvrtc, nvrtcGetNumSupportedArchs)(&count);
    std::vector<int> archs(count);
    INTRINCHECK_FUNCTION(nvrtc, nvrtcGetSupportedArchs)(archs.data());
    std::cout << library.string() << "\n";
    for (const int arch : archs) std::cout << "sm_" << arch << "\n";
    return 0;
  }
  if (arguments.size() == 2) {
    const Compilation empty(nvrtc, "", {});
    if (!empty.succeeded()) throw UserError(empty.log());
    std::cout << empty.ptx();
    return 0;
  }

  std::ostringstream source;
  source << std::ifstream(arguments[1]).rdbuf();
  Arguments options(arguments.begin() + 3, arguments.end());
  const Compilation compilation(nvrtc, source.str(), options);
  const std::string log = compilation.log();
  std::cout << log;
  std::string ptx = compilation.ptx();
  if (!compilation.succeeded() && ptx.empty() && log.contains("ptxas")) {
    // The assembler's diagnostics give lines of the PTX, so the caller needs that too.
    for (std::string& option : options) {
      if (option.starts_with("-arch=sm_")) option.replace(option.find("sm_"), 2, "compute");
    }
    ptx = Compilation(nvrtc, source.str(), options).ptx();
  }
  save(arguments[2] + ".ptx", ptx);
  if (compilation.succeeded()) save(arguments[2] + ".cubin", compilation.cubin());
  return compilation.succeeded() ? 0 : 1;
}

}  // namespace
}  // namespace intrincheck

int main(int argc, char** argv) {
  int status = 2;
  try {
    status = intrincheck::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cout << error.what() << "\n";
  }
  std::cout.flush();
  // Skips NVRTC's slow destructors.
  std::_Exit(status);
}
