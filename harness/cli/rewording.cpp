#include "harness/cli/rewording.h"

#include "diagnosis/compare/glossary.h"
#include "diagnosis/diagnose.h"
#include "diagnosis/write_up/write_up.h"
#include "reports/redaction/redaction.h"

namespace gpuvet {
namespace {

std::string field_of(Lang lang) { return lang == Lang::en ? "" : name_of(lang); }

// What a diagnosis says in any language.
text::Strings substance_of(const Record& record) {
  text::Strings substance{name_of(record.verdict.status)};
  for (const Finding& finding : record.findings)
    substance.push_back(finding.id + " " + name_of(finding.severity));
  if (!record.plan) return substance;
  for (const PlannedPackage& package : record.plan->packages)
    substance.push_back(package.name + " " + package.version);
  return substance;
}

// The record does not keep what was asked, so this finds the headline that reads as its own does.
std::optional<Words> headline_of_pages(const Record& record) {
  const std::string& summary = record.verdict.summary;
  const std::size_t count = record.explanations.size();
  const Language& language = language_of(enum_named<Lang>(record.language).value_or(Lang::en));
  for (const Words& headline :
       {say("explain-topic.all", {{"count", count}}),
        say("explain-topic.named", {{"id", record.explanations.front().id}}),
        summary_of_pages("", count),
        summary_of_pages(summary.substr(0, summary.find(' ')), count)}) {
    if (language.render(headline) == summary) return headline;
  }
  return std::nullopt;
}

std::optional<Record> with_pages_in(Record record, Lang lang) {
  const auto headline = headline_of_pages(record);
  if (!headline) return std::nullopt;
  for (Explanation& page : record.explanations) {
    const CodeEntry* entry = entry_named(page.id);
    if (entry == nullptr) return std::nullopt;
    page = explanation_of(*entry, language_of(lang));
  }
  record.verdict.summary = language_of(lang).render(*headline);
  record.language = field_of(lang);
  return record;
}

bool has_facts(const Record& record) {
  return !record.compared && record.question.inquiry != Inquiry::none && check_facts(record);
}

Record diagnosed_in(Record record, Lang lang) {
  record.language = field_of(lang);
  const auto word = [lang](Record& whole) { write_up(whole, language_of(lang)); };
  if (record.redacted) return reports::with_stand_in_user(std::move(record), word);
  word(record);
  return record;
}

}  // namespace

std::string language_field() { return field_of(display_lang()); }

bool is_worded_in(const Record& record, Lang lang) { return record.language == field_of(lang); }

Record diagnosed_again(Record record) { return diagnosed_in(std::move(record), display_lang()); }

std::optional<text::Strings> error_summaries(const Record& record, Lang lang) {
  const auto summaries_of = [](const Record& worded) {
    text::Strings summaries;
    for (const Finding& finding : worded.findings) {
      if (finding.severity == Severity::error) summaries.push_back(finding.summary);
    }
    return summaries;
  };
  if (is_worded_in(record, lang)) return summaries_of(record);
  const auto again = reworded(record, lang);
  return again ? std::optional(summaries_of(*again)) : std::nullopt;
}

Result<Record> reworded(const Record& record, Lang lang) {
  const Error no_facts{tr("saved-record.no-facts")};
  const Error judged_otherwise{tr("saved-record.judged-otherwise")};
  if (!record.explanations.empty()) {
    auto pages = with_pages_in(record, lang);
    if (!pages) return no_facts;
    return *std::move(pages);
  }
  if (record.compared && !record.compared->translations.empty()) {
    Record again = record;
    compare::reword(again, lang);
    return again;
  }
  if (!has_facts(record)) return no_facts;
  Record again = diagnosed_in(record, lang);
  if (substance_of(again) != substance_of(record)) return judged_otherwise;
  return again;
}

}  // namespace gpuvet
