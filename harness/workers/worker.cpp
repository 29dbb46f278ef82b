#include "harness/workers/worker.h"

#include <fmt/core.h>

#include "harness/workers/worker_output.h"
#include "platform/console.h"

namespace gpuvet {

WorkerRun run_worker(const WorkerJob& job) {
  WorkerRun run;
  WorkerOutput output{job.on_message};
  const ProcessResult result = run_process({
      .arguments = job.arguments,
      .variables = job.variables,
      .input = job.input,
      .timeout_seconds = job.timeout_seconds,
      .on_stdout = [&](std::string_view chunk) { return output.feed(chunk); },
      .on_stderr = [&](std::string_view chunk) { keep_tail(run.errors, chunk); },
  });
  keep_tail(run.printed, output.noise + output.open_line);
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
      if (output.finished && result.exit_code == 0) {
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
  if (!write_stream(Stream::out, fmt::format("\n{}{}\n", message_marker, json))) exit_now(1);
}

void send_done() { send_message(done_message); }

}  // namespace gpuvet
