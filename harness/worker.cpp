#include "harness/worker.h"

#include <fmt/core.h>

#include "platform/console.h"

namespace gpuvet {
namespace {

// probes/python/worker.py writes the same.
constexpr std::string_view marker = "@gpuvet ";
constexpr std::string_view done = "done";

constexpr std::size_t kept_output_bytes = 4000;
constexpr std::size_t max_line_bytes = std::size_t{4} << 20;

void keep_tail(std::string& tail, std::string_view more) {
  tail += more;
  if (tail.size() > kept_output_bytes) tail.erase(0, tail.size() - kept_output_bytes);
}

// Parts a worker's stdout into messages and noise.
struct Listener {
  const WorkerJob& job;
  WorkerRun& run;
  std::string pending;
  bool finished = false;

  bool hear(std::string_view chunk) {
    bool heard_message = false;
    for (auto end = chunk.find('\n'); end != std::string_view::npos; end = chunk.find('\n')) {
      pending += chunk.substr(0, end);
      chunk.remove_prefix(end + 1);
      heard_message = take_line() || heard_message;
    }
    pending += chunk;
    if (pending.size() > max_line_bytes) keep_tail(run.printed, std::exchange(pending, {}));
    return heard_message;
  }

  bool take_line() {
    const std::string line(text::trim(std::exchange(pending, {}), "\r"));
    if (!line.starts_with(marker)) {
      if (!line.empty()) keep_tail(run.printed, line + "\n");
      return false;
    }
    const auto message = std::string_view(line).substr(marker.size());
    if (message == done) {
      finished = true;
    } else if (job.on_message) {
      job.on_message(message);
    }
    return true;
  }
};

}  // namespace

WorkerRun run_worker(const WorkerJob& job) {
  WorkerRun run;
  Listener listener{job, run};
  const ProcessResult result = run_process({
      .arguments = job.arguments,
      .variables = job.variables,
      .input = job.input,
      .timeout_seconds = job.timeout_seconds,
      .on_stdout = [&](std::string_view chunk) { return listener.hear(chunk); },
      .on_stderr = [&](std::string_view chunk) { keep_tail(run.errors, chunk); },
  });
  keep_tail(run.printed, listener.pending);
  run.seconds = result.seconds;
  run.outcome = Outcome::crashed;
  switch (result.ending) {
    case Ending::not_started:
      run.outcome = Outcome::unknown;
      run.ending = "could not be started: " + result.detail;
      break;
    case Ending::timed_out:
      run.outcome = Outcome::timed_out;
      run.ending = fmt::format("gave no answer for {:g} s", job.timeout_seconds);
      break;
    case Ending::crashed:
      run.ending = "was killed by " + result.detail;
      break;
    case Ending::exited:
      if (listener.finished && result.exit_code == 0) {
        run.outcome = Outcome::passed;
      } else {
        run.ending = fmt::format("exited early with status {}", result.exit_code);
      }
      break;
  }
  return run;
}

std::string_view last_words(const WorkerRun& run) {
  const std::string_view errors = text::trim(run.errors);
  return errors.substr(errors.rfind('\n') + 1);
}

text::Strings own_worker(std::string_view name) {
  return {own_executable(), std::string(worker_flag), std::string(name)};
}

void send_message(std::string_view json) {
  // The first newline ends any line that foreign code left open.
  if (!write_stream(Stream::out, fmt::format("\n{}{}\n", marker, json))) exit_now(1);
}

void send_done() { send_message(done); }

}  // namespace gpuvet
