#include "catalog/failure.h"

#include <algorithm>
#include <array>

#include "core/base/lists.h"
#include "core/base/table.h"
#include "embedded/failure_signatures.h"

namespace gpuvet {
namespace {

GPUVET_ENUM(Reach, error, traceback, anywhere)

struct SignatureRow {
  Signature kind;
  Reach reach;
  std::string object;
  std::string text;
};

const std::vector<SignatureRow>& signature_rows() {
  static const std::vector<SignatureRow> rows = [] {
    std::vector<SignatureRow> read;
    for (const auto& row : table_rows(embedded::failure_signatures)) {
      read.push_back({enum_named<Signature>(row.at(0)).value(),
                      enum_named<Reach>(row.at(1)).value(), row.at(2), text::lower(row.at(3))});
    }
    return read;
  }();
  return rows;
}

const SignatureRow* first_row_in(std::string_view said, Reach reach) {
  const std::string lower = text::lower(said);
  for (const SignatureRow& row : signature_rows()) {
    if (row.reach >= reach && text::contains(lower, row.text)) return &row;
  }
  return nullptr;
}

// The word that follows `marker`, without its quotes; empty where there is none.
std::string word_after(std::string_view said, std::string_view marker) {
  const auto at = said.find(marker);
  if (at == std::string_view::npos) return "";
  const std::string_view rest = text::trim(said.substr(at + marker.size()), " '\"");
  return std::string(rest.substr(0, rest.find_first_of(" '\",:\r\n")));
}

text::Strings files_and_symbols_in(std::string_view said) {
  text::Strings names{word_after(said, "undefined symbol:"), word_after(said, "while importing")};
  for (const auto& word : text::split(said, " \t\r\n'\"`(){},:")) {
    const std::string name = text::lower(word.substr(word.find_last_of("/\\") + 1));
    for (const char* mark : {".so", ".dll", ".pyd"}) {
      if (text::contains(name, mark)) names.push_back(name);
    }
  }
  return names;
}

text::Strings objects_in(Signature kind, std::string_view said) {
  switch (kind) {
    case Signature::missing_module:
      return {text::split(word_after(said, "No module named"), ".").back()};
    case Signature::missing_name:
      return text::split(text::join({word_after(said, "cannot import name"),
                                     word_after(said, "' from '"), word_after(said, "module '")},
                                    "."),
                         ".");
    case Signature::missing_operator:
      return {word_after(said, "operator")};
    case Signature::missing_library:
    case Signature::missing_symbol:
    case Signature::missing_version:
    case Signature::bad_file:
    case Signature::executable_stack:
    case Signature::not_loaded:
    case Signature::dll_initialisation:
      return files_and_symbols_in(said);
    default:
      return {};
  }
}

void read_missing_name(std::string_view said, Failure& failure) {
  if (failure.kind == Signature::missing_module)
    failure.module = word_after(said, "No module named");
  if (failure.kind != Signature::missing_name) return;
  const bool is_import = text::contains(said, "cannot import name");
  failure.module = word_after(said, is_import ? "' from '" : "module '");
  failure.member = word_after(said, is_import ? "cannot import name" : "has no attribute");
}

Signature kind_of_ending(const FrameworkRun& run, const RunStep& step) {
  if (step.outcome == Outcome::timed_out) return Signature::hang;
  if (step.outcome == Outcome::crashed) return Signature::crash;
  if (run.fell_back) return Signature::fell_back;
  return run.wrong_result ? Signature::wrong_result : Signature::other;
}

// Past a progress bar that it wrote over, and past torchrun's "[rank0]: ".
std::string_view without_rank(std::string_view line) {
  line = text::trim(line.substr(line.rfind('\r') + 1));
  return line.starts_with("[rank") ? text::trim(line.substr(line.find(':') + 1)) : line;
}

// The worker ends the text of a failed import with "[WinError 126] in FILE".
std::string module_file_in(const std::string& said) {
  constexpr std::string_view label = "] in ";
  const auto at = said.find(label, said.find("[WinError "));
  return at == std::string::npos ? "" : said.substr(at + label.size());
}

}  // namespace

bool Failure::names(std::string_view object) const { return has(objects, object_key(object)); }

bool Failure::names_part_of(const LoadProblem& problem) const {
  text::Strings marks = problem.symbols;
  marks.push_back(problem.library);
  if (!problem.chain.empty()) marks.push_back(problem.chain.front());
  return std::ranges::any_of(marks, [&](const std::string& mark) { return names(mark); });
}

std::string object_key(std::string_view name) {
  name.remove_prefix(name.find_last_of("/\\") + 1);
  return text::lower(name.substr(0, name.find('.')));
}

bool is_exception_line(std::string_view line) {
  const auto bare = without_rank(line);
  const auto type = bare.substr(0, bare.find(':'));
  // torchrun ends with an error of its own, after that of the process which failed.
  return !text::contains(type, " ") && (type.ends_with("Error") || type.ends_with("Exception")) &&
         !type.ends_with("ChildFailedError");
}

std::string error_line_of(std::string_view output) {
  constexpr std::size_t longest = 600;
  std::string_view best;
  for (const auto line : text::lines(output)) {
    const bool is_error =
        text::contains(text::lower(line), "error") || first_row_in(line, Reach::error) != nullptr;
    if (is_exception_line(line) || (is_error && !is_exception_line(best)))
      best = without_rank(line);
  }
  // Redaction cannot know half of a name or a password, so a cut falls between words.
  return std::string(best.size() > longest ? best.substr(0, best.rfind(' ', longest) + 1) : best);
}

std::optional<Failure> failure_of(const FrameworkRun& run) {
  const RunStep* step = run.failed_step();
  if (step == nullptr) {
    if (run.gpu_available != false) return std::nullopt;
    step = find_by(run.steps, &RunStep::kind, StepKind::availability);
    return Failure{.step = StepKind::availability,
                   .kind = Signature::no_gpu,
                   .raw = step != nullptr ? step->detail : ""};
  }
  Failure failure{.step = step->kind,
                  .kind = kind_of_ending(run, *step),
                  .file = module_file_in(step->detail),
                  .raw = step->detail};
  // The error itself comes first: a warning that was printed earlier may be of something harmless.
  // Native code that gives up says why in its last words.
  const std::string_view errors = text::trim(run.worker.errors);
  const std::string last_words(errors.substr(errors.rfind('\n') + 1));
  const std::array texts{&step->detail,
                         step->outcome == Outcome::crashed ? &last_words : &run.traceback,
                         &run.worker.errors};
  for (const Reach reach : {Reach::error, Reach::traceback, Reach::anywhere}) {
    const std::string& said = *texts.at(static_cast<std::size_t>(reach));
    const SignatureRow* row = first_row_in(said, reach);
    if (row == nullptr) continue;
    failure.kind = row->kind;
    if (row->object.empty()) read_missing_name(said, failure);
    for (const auto& name :
         row->object.empty() ? objects_in(row->kind, said) : text::Strings{row->object}) {
      if (!object_key(name).empty()) add_once(failure.objects, object_key(name));
    }
    break;
  }
  return failure;
}

}  // namespace gpuvet
