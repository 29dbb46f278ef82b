#include "tests/platform/scratch.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "core/base/path.h"
#include "platform/files/save_file.h"
#include "platform/host.h"
#include "platform/processes/process.h"

namespace gpuvet {
namespace {

bool on_windows() { return real_host().os() == Os::windows; }

std::filesystem::path native(const std::string& path) {
  return std::u8string(path.begin(), path.end());
}

std::string beside_tests(const std::string& name) {
  return path::join(path::parent(own_executable()), name);
}

}  // namespace

Scratch::Scratch() : folder_(beside_tests("深度 学习 " + std::to_string(std::random_device()()))) {
  std::filesystem::create_directory(native(folder_));
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(native(folder_), ignored);
}

std::string Scratch::operator/(const std::string& relative) const {
  return path::join(folder_, relative);
}

std::string Scratch::add_folder(const std::string& relative) const {
  std::filesystem::create_directories(native(*this / relative));
  return *this / relative;
}

std::string Scratch::add(const std::string& relative, const std::string& content) const {
  add_folder(path::parent(relative));
  EXPECT_TRUE(save_file(*this / relative, content));
  return *this / relative;
}

std::string test_child() { return beside_tests(on_windows() ? "test_child.exe" : "test_child"); }

std::string test_library() {
  return beside_tests(on_windows() ? "test_library.dll" : "test_library.so");
}

}  // namespace gpuvet
