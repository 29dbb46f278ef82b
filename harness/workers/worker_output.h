#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace gpuvet {

// probes/python/worker.py writes the same.
inline constexpr std::string_view message_marker = "@gpuvet ";
inline constexpr std::string_view done_message = "done";

// Adds `more`, and keeps only as much of the end as a record holds.
void keep_tail(std::string& tail, std::string_view more);

// Parts a worker's stdout into messages and noise.
struct WorkerOutput {
  std::function<void(std::string_view json)> on_message;
  std::string noise;
  std::string open_line;
  bool finished = false;

  // Whether a message ended in this chunk.
  bool feed(std::string_view chunk);

 private:
  bool take_line();
};

}  // namespace gpuvet
