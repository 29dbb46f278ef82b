
#include "diagnosis/remedies/installer.h"
#include "diagnosis/rule.h"

namespace gpuvet::rules {
namespace {

Claims numpy_fit_of(const Situation& situation, const Examined& package) {
  const Package* numpy = situation.installed("numpy");
  if (numpy == nullptr || Version::parse(numpy->version) < Version{2}) return {};
  const bool is_seen = package.import_failed() && package.fails_with(Signature::numpy_1);
  const auto& files = package.built_for_numpy_1;
  // Any other module that imports all the same does not use NumPy as it starts.
  const bool fails_later = package.has(Trait::imports_with_numpy_2);
  if (!is_seen && (files.empty() || (package.run.imported() && !fails_later))) return {};
  const std::string& name = package.name;
  const std::string& version = numpy->version;
  return only(about(
      package, Stage::none,
      {.code = Code::built_for_numpy_1,
       .summary =
           files.empty()
               ? say("built-for-numpy-1.summary-other", {{"name", name}, {"version", version}})
               : say("built-for-numpy-1.summary", {{"name", name}, {"version", version}}),
       .evidence = {files.empty() ? Words() : evidence::found(files.front()),
                    fails_later ? say("built-for-numpy-1.effect") : Words(),
                    say("built-for-numpy-1.shows-as")},
       .remedy = Installer(situation)
                     .install({"numpy<2"}, numpy->installer)
                     .or_else(files.empty() ? say("built-for-numpy-1.update-other")
                                            : say("built-for-numpy-1.update", {{"name", name}})),
       .predicts = {{{Signature::numpy_1}}}}));
}

}  // namespace

// Native modules that were built for NumPy 1, beside NumPy 2.
Claims numpy_fit(const Situation& situation) { return of_each_package(situation, numpy_fit_of); }

}  // namespace gpuvet::rules
