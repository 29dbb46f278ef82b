#include "harness/watch/failed_job.h"

#include <algorithm>
#include <array>

#include "catalog/failure.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "harness/commands/fix_trials.h"
#include "harness/commands/survey.h"
#include "probes/packages/real_failure.h"
#include "probes/packages/script_imports.h"
#include "probes/python/environment.h"
#include "probes/python/installations.h"
#include "probes/python/modules.h"

namespace gpuvet {
namespace {

struct Frame {
  std::string file;
  bool is_import = false;
};

std::vector<Frame> frames_in(const std::string& output) {
  std::vector<Frame> frames;
  for (const auto line : text::lines(output)) {
    const text::Strings pieces = text::split(line, "\"");
    if (pieces.size() >= 3 && pieces[0].ends_with("File "))
      frames.push_back({pieces[1], line.ends_with("<module>")});
  }
  return frames;
}

std::optional<Interpreter> interpreter_above(const Host& host, std::string file) {
  const auto packages = file.find("site-packages");
  if (packages == std::string::npos) return std::nullopt;
  file.erase(packages);
  for (int level = 0; level < 3; ++level) {
    file = path::parent(file);
    if (const auto found = named_interpreter(host, file)) return *found;
  }
  return std::nullopt;
}

// Where the command names an interpreter. A bare `python` after a launcher such as `conda run` may
// be any.
std::optional<std::size_t> place_of_python(const text::Strings& words) {
  const bool keeps_path = has(text::words("env nice nohup numactl stdbuf taskset time timeout"),
                              path::filename(words.front()));
  for (std::size_t place = 0; place < words.size(); ++place) {
    const std::string name = text::lower(path::filename(words[place]));
    const bool is_bare = name.size() == words[place].size();
    if (name.starts_with("python") && !text::contains(words[place], "=") &&
        (place == 0 || keeps_path || !is_bare))
      return place;
  }
  return std::nullopt;
}

// The one that the command or its first line names, or else the one of the traceback. None is
// guessed.
std::optional<Interpreter> interpreter_of_job(const Host& host, const text::Strings& command,
                                              const std::vector<Frame>& frames) {
  const auto program = [&](const std::string& word) {
    return path::filename(word) == word ? find_program(host, word).value_or("") : word;
  };
  const auto place = place_of_python(command);
  if (place == 0) {
    if (const auto found = named_interpreter(host, program(command.front()))) return *found;
  }
  if (const auto named = interpreter_of_script(host, program(command.front())))
    return Interpreter{*named};
  for (const Frame& frame : frames) {
    if (auto found = interpreter_above(host, frame.file)) return found;
  }
  const auto found = named_interpreter(host, place ? program(command[*place]) : "");
  return found ? std::optional(*found) : std::nullopt;
}

// The outermost frame, or else the file that Python was given to run.
std::string script_of_job(const text::Strings& command, const std::vector<Frame>& frames) {
  if (!frames.empty())
    return frames.front().is_import && !text::contains(frames.front().file, "site-packages")
               ? frames.front().file
               : "";
  for (std::size_t place = place_of_python(command).value_or(command.size()) + 1;
       place < command.size(); ++place) {
    if (command[place] == "-m" || command[place] == "-c") break;
    if (!command[place].starts_with('-')) return command[place];
  }
  return "";
}

// The top-level module of an installed package's file; empty for any other file.
std::string module_of_frame(const Site& site, const Frame& frame) {
  for (const SearchFolder& folder : site.python->search_path) {
    if (folder.is_site() && folder.path != site.python->prefix &&
        frame.file.size() > folder.path.size() && path::is_within(frame.file, folder.path))
      return top_module(text::split(frame.file.substr(folder.path.size() + 1), "/\\").front());
  }
  return "";
}

void choose_imports(const Site& site, const text::Strings& command,
                    const std::vector<Frame>& frames, Question& question) {
  if (const std::string script = script_of_job(command, frames); site.host.is_file(script)) {
    (void)add_script_imports(site, script, question);
  }
  for (const Frame& frame : frames) {
    if (const std::string module = module_of_frame(site, frame); !module.empty())
      add_once(question.imports, module);
  }
}

// Only a failure to import or to load is a package's. Any other is as likely the program's own.
void give_failure_to_package(const Site& site, const std::vector<Frame>& frames, FrameworkRun run,
                             Facts& facts) {
  using enum Signature;
  const Failure failure = *failure_of(run);
  const bool is_of_loading = has(std::array{missing_library, missing_symbol, missing_version,
                                            bad_file, not_loaded, no_cuda_code},
                                 failure.kind);
  Framework* owner = nullptr;
  bool at_import = false;
  for (const Frame& frame : frames) {
    Framework* package =
        find_by(facts.frameworks, &Framework::module, module_of_frame(site, frame));
    if (package == nullptr || (at_import && !frame.is_import)) continue;
    owner = package;
    at_import = frame.is_import;
  }
  for (Framework& package : facts.frameworks) {
    const auto is_named = [&](const LoadProblem& problem) {
      return failure.names_part_of(problem);
    };
    if (!at_import && std::ranges::any_of(package.on_gpu_use.problems, is_named)) owner = &package;
  }
  if (owner == nullptr || (!at_import && !is_of_loading)) return;
  if (!at_import)
    run.steps = {{StepKind::import, Outcome::passed},
                 {StepKind::operation, Outcome::failed, failure.raw}};
  owner->run = std::move(run);
  look_into_failure(site, *owner);
}

}  // namespace

void survey_failed_job(const Host& host, const text::Strings& command, Facts& facts) {
  const std::string& output = facts.watch->error_output;
  const std::vector<Frame> frames = frames_in(output);
  const auto interpreter = interpreter_of_job(host, command, frames);
  if (!interpreter) return;
  auto python = read_environment(host, {interpreter->path, Discovery::watched_job});
  if (!python) return;
  facts.python = *std::move(python);
  const Site site(host, *facts.machine, &*facts.python);
  const FrameworkRun run{.worker = {Outcome::passed},
                         .steps = {{StepKind::import, Outcome::failed, error_line_of(output)}},
                         .traceback = output};
  choose_imports(site, command, frames, facts.question);
  const std::vector<Library> loaded = facts.libraries;
  survey_files(host, facts);
  give_failure_to_package(site, frames, run, facts);
  // Which other Python the user may have meant matters only where a module is missing.
  if (failure_of(run)->kind != Signature::missing_module) facts.surroundings.other_pythons.clear();
  add_trials(host, facts);
  facts.libraries = loaded;
}

}  // namespace gpuvet
