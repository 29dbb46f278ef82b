#include "probes/machine/gpu_code.h"

#include <atomic>
#include <future>
#include <mutex>
#include <set>
#include <thread>

#include "catalog/tables/gpus.h"
#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "probes/binary/fatbin.h"

namespace gpuvet {
namespace {

void add_unseen(const std::vector<Library>& libraries, std::set<std::string>& seen,
                text::Strings& paths) {
  for (const Library& library : libraries) {
    if (library.path && !is_driver_library(library.name) && seen.insert(*library.path).second)
      paths.push_back(*library.path);
  }
}

// PyTorch's libraries take 30,000 small reads, which threads share by file.
std::vector<GpuCode> read_side_by_side(const Host& host, const text::Strings& paths) {
  constexpr unsigned most_threads = 4;
  std::vector<std::optional<GpuCode>> results(paths.size());
  std::atomic<std::size_t> next = 0;
  std::mutex host_lock;  // A host may keep caches.
  const auto read_some = [&] {
    for (std::size_t index = next++; index < paths.size(); index = next++) {
      std::unique_lock lock(host_lock);
      const auto file = host.open_for_pieces(paths[index]);
      lock.unlock();
      if (file) results[index] = read_gpu_code(*file);
    }
  };
  std::vector<std::future<void>> helpers;
  const unsigned threads = std::min(std::thread::hardware_concurrency(), most_threads);
  for (std::size_t count = 1; count < threads && count < paths.size(); ++count) {
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, read_some));
  }
  read_some();
  for (auto& helper : helpers) helper.get();

  std::vector<GpuCode> code;
  for (std::size_t index = 0; index < paths.size(); ++index) {
    if (!results[index]) continue;
    results[index]->path = paths[index];
    code.push_back(*std::move(results[index]));
  }
  return code;
}

}  // namespace

std::vector<GpuCode> gpu_code_of(const Host& host, const std::vector<Library>& libraries) {
  std::set<std::string> seen;
  text::Strings paths;
  add_unseen(libraries, seen, paths);
  return read_side_by_side(host, paths);
}

void survey_gpu_code(const Host& host, Facts& facts) {
  if (facts.question.expected == Device::cpu || gpus_in_question(*facts.machine).empty()) return;
  std::set<std::string> seen;
  for (const GpuCode& known : facts.gpu_code) seen.insert(known.path);
  text::Strings paths;
  for (const Framework& framework : facts.frameworks) {
    add_unseen(framework.on_import.libraries, seen, paths);
    add_unseen(framework.on_gpu_use.libraries, seen, paths);
  }
  append(facts.gpu_code, read_side_by_side(host, paths));
}

}  // namespace gpuvet
