#include "catalog/failure.h"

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

Signature kind_of_ending(const FrameworkRun& run, const RunStep& step) {
  if (step.outcome == Outcome::timed_out) return Signature::hang;
  if (step.outcome == Outcome::crashed) return Signature::crash;
  if (run.fell_back) return Signature::fell_back;
  return run.wrong_result ? Signature::wrong_result : Signature::other;
}

// The worker ends the text of a failed import with "[WinError 126] in FILE".
std::string module_file_in(const std::string& said) {
  constexpr std::string_view label = "] in ";
  const auto at = said.find(label, said.find("[WinError "));
  return at == std::string::npos ? "" : said.substr(at + label.size());
}

}  // namespace

bool Failure::names(std::string_view object) const { return has(objects, object_key(object)); }

std::string object_key(std::string_view name) {
  name.remove_prefix(name.find_last_of("/\\") + 1);
  return text::lower(name.substr(0, name.find('.')));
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
  const std::array texts{&step->detail, &run.traceback, &run.worker.errors};
  for (const Reach reach : {Reach::error, Reach::traceback, Reach::anywhere}) {
    const std::string& said = *texts.at(static_cast<std::size_t>(reach));
    const SignatureRow* row = first_row_in(said, reach);
    if (row == nullptr) continue;
    failure.kind = row->kind;
    for (const auto& name :
         row->object.empty() ? objects_in(row->kind, said) : text::Strings{row->object}) {
      if (!object_key(name).empty()) add_once(failure.objects, object_key(name));
    }
    break;
  }
  return failure;
}

}  // namespace gpuvet
