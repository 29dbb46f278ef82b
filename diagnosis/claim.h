#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/codes.h"
#include "catalog/failure.h"
#include "diagnosis/remedies/remedy.h"

namespace gpuvet {

struct Subject {
  enum class Kind { machine, package, gpu };
  Kind kind = Kind::machine;
  std::string name;  // A package's module, or a GPU's index.
  bool operator==(const Subject&) const = default;
};

// What a fault is in the way of. An error at the import hides the later three, and one in the use
// of a GPU hides `features`. `driver` is where CUDA starts, and `none` stands beside them all.
enum class Stage { import, driver, gpu_use, features, none };

// How far down a claim lies. At one stage, an error adopts the claims above it.
enum class Depth {
  symptom,       // The real run failed so. Only what predicts the failure explains it.
  suspicion,     // Something does not match, and may be harmless.
  fault,         // The files or the driver show why.
  build,         // The package was not made for what is around it.
  process,       // It is sound alone, and meets another's libraries.
  installation,  // The wrong files are in its place.
};

// A failure of a real run that a claim accounts for.
struct Prediction {
  std::vector<Signature> kinds;
  text::Strings objects;  // Where both this and the failure name some, they must share one.
  enum class When { always, at_import, after_import } when = When::always;
  std::vector<StepKind> steps;  // If any, only these.
  bool is_proof = true;         // Otherwise the failure is only a likely effect.
};

// What one rule says. Only the resolver weighs it against the others and the real run.
struct Claim {
  Code code{};
  Words summary;
  Lines evidence;  // An empty line is left out.
  Remedy remedy;
  std::optional<Severity> severity;  // By these facts alone, if it is not the code's usual one.
  Subject subject;
  Stage stage = Stage::none;
  Depth depth = Depth::fault;
  std::vector<Prediction> predicts;
  // Codes that explain this one, where they are about its subject or what that stands on.
  std::vector<Code> yields_to;
  text::Strings blocks;                // Modules of other packages that it keeps from the GPU.
  Severity at_most = Severity::error;  // Even if what it predicts happens.
  // The real run refutes it: by an import that works, or by a right result on a GPU of this kind.
  bool refuted_by_import = false;
  std::optional<Version> refuted_on_gpu;
  std::optional<Version> driver_floor;  // The oldest driver that fixes it, where one does.
  std::string library;                  // The one that does not load.
  std::optional<Layer> layer;           // Where the facts say more than the code's entry.

  Severity stated_severity() const { return severity.value_or(entry_of(code).severity); }
};

using Claims = std::vector<Claim>;

// A list of one. Unlike braces, this does not copy it.
Claims only(Claim claim);
void add(Claims& claims, std::optional<Claim> claim);
void add(Claims& claims, Claims more);

Claim about(const Framework& package, Stage stage, Claim claim);

// Any failure after the import that is not plainly of another cause, as a likely effect.
Prediction gpu_trouble(std::vector<StepKind> steps = {});

}  // namespace gpuvet
