#pragma once

#include <functional>
#include <optional>
#include <string>

namespace gpuvet {

// The threads of a library that is built with GNU's OpenMP interface.
class OpenMpTeam {
 public:
  using Job = std::function<void(int member, int members)>;

  // Empty where `library` has no such threads.
  static std::optional<OpenMpTeam> of_library(const std::string& library);

  // The caller is member 0. The runtime may give fewer threads than `threads`.
  void run(int threads, const Job& job) const;

 private:
  void (*parallel_)(void (*body)(void*), void* data, unsigned threads, unsigned flags) = nullptr;
  int (*member_)() = nullptr;
  int (*members_)() = nullptr;
};

}  // namespace gpuvet
