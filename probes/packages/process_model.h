#pragma once

#include <memory>
#include <string>

#include "core/facts/library.h"
#include "probes/loader/loader.h"
#include "probes/site.h"

namespace gpuvet {

// The user's Python process, as a framework's start-up code drives it. Nothing is run.
class ProcessModel {
 public:
  explicit ProcessModel(const Site& site) : site_(site), loader_(site.start_process()) {}

  const Site& site() const { return site_; }
  Loader& loader() { return *loader_; }

  // Each returns whether it worked. A failure is a problem, unless the request is optional.
  bool load(const LoadRequest& request);
  // Native code in `caller` tries `names` in turn. If none loads, `usual_name` is what is missing.
  bool open_first_of(const text::Strings& names, const std::string& usual_name,
                     const std::string& caller);
  // Returns the module's path, or the path where it should be.
  std::string import_extension(const std::string& folder, const std::string& name);

  // A loaded library by its stem, such as "cudnn"; see library_stem.
  std::optional<Library> loaded(std::string_view stem) const;
  bool has_problems() const { return !pending_.problems.empty(); }
  // What has happened since the last call, with what the packages say of it.
  LoadPrediction take();

 private:
  void record(LoadPrediction prediction);

  const Site& site_;
  std::unique_ptr<Loader> loader_;
  std::vector<Library> seen_;
  LoadPrediction pending_;
};

// The model keeps the libraries of a failed load, so a later load that needs them seems to work.
// This gives `later` the faults that `earlier` found in those libraries.
void inherit_faults(const LoadPrediction& earlier, LoadPrediction& later);

}  // namespace gpuvet
