#include "diagnosis/evidence.h"

#include "catalog/fact_words.h"

namespace gpuvet::evidence {

Words found(const Words& what) { return say("evidence.found", {{"what", what}}); }
Words needed(const Words& what) { return say("evidence.needed", {{"what", what}}); }
Words location(const std::string& folder) { return say("evidence.location", {{"folder", folder}}); }
Words interpreter(const PythonEnvironment& python) {
  return say("evidence.python", {{"interpreter", python.interpreter}});
}
Words not_used(const OtherCopy& copy) {
  return say("evidence.not-used", {{"file", copy.path}, {"reason", words_for(copy)}});
}
Words missing(const std::string& file, const std::string& package) {
  return say("evidence.missing", {{"file", file}, {"package", package}});
}

}  // namespace gpuvet::evidence
