
#include "catalog/fact_words.h"
#include "core/base/path.h"
#include "diagnosis/remedies/installer.h"
#include "diagnosis/rule.h"

namespace gpuvet::rules {
namespace {

Remedy without_winner(const Situation& situation, const SearchFolder& source,
                      const Framework& winner) {
  if (source.source != FolderSource::user_site)
    return say("second-copy-wins.fix",
               {{"folder", path::parent(winner.location)}, {"source", words_for(source)}});
  Remedy ignore = say("second-copy-wins.fix-user-site");
  if (winner.package.empty()) return ignore;
  return ignore.or_else(
      Installer(situation).uninstall(winner.package).introduced_by(say("second-copy-wins.remove")));
}

Words copy_of(const Framework& one) {
  const Words version = one.version.empty() ? say("second-copy-wins.a-copy") : one.version;
  return one.build == Build::cpu
             ? say("second-copy-wins.cpu-copy", {{"version", version}, {"folder", one.location}})
             : say("second-copy-wins.copy", {{"version", version}, {"folder", one.location}});
}

Claim hidden_by(const Situation& situation, const Shadowing& shadowing, const Examined& winner) {
  const Framework& hidden = shadowing.hidden;
  const bool would_serve =
      hidden.on_import.problems.empty() && (!situation.gpu_expected || hidden.build != Build::cpu);
  const bool lacks_native_part =
      winner.native_modules.empty() && !hidden.native_modules.empty() && !winner.run.used_gpu;
  const bool is_at_fault = lacks_native_part || winner.build != Build::cuda ||
                           !winner.on_import.problems.empty() || winner.import_failed();
  // Two copies of one release behave alike.
  const bool are_alike = winner.version == hidden.version && winner.build == hidden.build;
  const Severity severity = are_alike ? Severity::note : Severity::warning;
  const Words source = shadowing.folder.source == FolderSource::user_site
                           ? say("second-copy-wins.user-site")
                           : words_for(shadowing.folder);
  return about(
      winner, Stage::none,
      {.code = Code::second_copy_wins,
       .summary = say("second-copy-wins.summary", {{"module", winner.module}, {"source", source}}),
       .evidence = {evidence::found(copy_of(winner)),
                    say("second-copy-wins.not-used", {{"copy", copy_of(hidden)}}),
                    lacks_native_part ? say("second-copy-wins.no-native-part") : Words(),
                    would_serve ? say("second-copy-wins.tried") : Words()},
       .remedy = without_winner(situation, shadowing.folder, winner),
       .severity = lacks_native_part ? Severity::error : severity,
       .depth = would_serve && is_at_fault ? Depth::installation : Depth::fault});
}

}  // namespace

// A copy of a package that hides the environment's own.
Claims second_copy(const Situation& situation) {
  const Surroundings& surroundings = situation.facts.surroundings;
  Claims claims;
  for (const Shadowing& shadowing : surroundings.shadowings) {
    if (const Examined* winner = situation.checked(shadowing.module))
      claims.push_back(hidden_by(situation, shadowing, *winner));
  }
  for (const auto& namesake : surroundings.in_working_folder) {
    const bool cannot_work = has(surroundings.without_native_part, namesake);
    claims.push_back(
        {.code = Code::shadowed_by_working_folder,
         .summary = say("shadowed-by-working-folder.summary", {{"name", path::filename(namesake)}}),
         .evidence = {evidence::found(namesake),
                      cannot_work ? say("second-copy-wins.no-native-part") : Words()},
         .remedy = say("shadowed-by-working-folder.fix"),
         .severity = cannot_work ? Severity::error : Severity::warning});
  }
  return claims;
}

}  // namespace gpuvet::rules
