#pragma once

#include "core/record/record.h"
#include "tests/fuzz/target.h"
#include "tests/support/fake_host.h"

namespace gpuvet::fuzz {

inline const std::string linux_site = "/env/lib/python3.11/site-packages/";
inline const std::string windows_site = "C:/env/Lib/site-packages/";

// Each has a Python on PATH, with a small PyTorch in it.
FakeHost linux_machine();
FakeHost windows_machine();

// `check --static --gpu sm_86 --import MODULES`, and `deps FILE`. A refusal is a blank record.
Record checked(const Host& host, const text::Strings& modules = {});
Record dependencies_of(const Host& host, const std::string& file);

using HostReader = std::function<bool(const Host&)>;

// The input becomes the file at `place`, or the variable where `place` is "$NAME".
Case placed(FakeHost host, const std::string& place, std::string seed, HostReader read);

template <class... Numbers>
std::string little_endian(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

}  // namespace gpuvet::fuzz
