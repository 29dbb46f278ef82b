#include "diagnosis/write_up/fact_captions.h"

#include "catalog/fact_words.h"

namespace gpuvet {
namespace {

class Captioner {
 public:
  explicit Captioner(const Language& language) : language_(language) {}

  template <class Range>
  void each(Range& range) const {
    for (auto& item : range) caption(item);
  }

  void caption(OtherCopy& copy) const { copy.reason = text_of(copy); }
  void caption(Toolkit& toolkit) const { toolkit.found_by = text_of(toolkit.discovery); }
  void caption(InstalledPython& python) const { python.found_by = text_of(python.discovery); }
  void caption(SearchFolder& folder) const { folder.origin = text_of(folder); }
  void caption(CompileTool& tool) const { tool.sought = text_of(tool); }
  void caption(GpuTrial& trial) const { trial.detail = text_of(trial); }

  void caption(Library& library) const {
    library.found_by = text_of(library.search);
    each(library.other_copies);
  }

  void caption(LoadProblem& problem) const {
    problem.found_by = text_of(problem.search);
    problem.provider_hint = language_.render(provider_of(problem));
    problem.searched.clear();
    for (const SearchStep step : problem.steps) problem.searched.push_back(text_of(Search{step}));
    each(problem.other_copies);
  }

  void caption(Framework& framework) const {
    for (LoadPrediction* prediction : {&framework.on_import, &framework.on_gpu_use,
                                       &framework.on_several_gpus, &framework.on_plug_ins}) {
      each(prediction->libraries);
      each(prediction->problems);
    }
    if (framework.torch_fit) framework.torch_fit->stated_by = text_of(framework.torch_fit->source);
    each(framework.compile_tools);
    each(framework.run.gpus);
    for (RunStep& step : framework.run.steps) {
      step.name = text_of(step.kind);
      step.detail = language_.render(detail_of(step, framework.run));
    }
  }

  void caption(Machine& machine) const {
    for (DriverLibrary* library : {&machine.driver.cuda, &machine.driver.nvml})
      library->found_by = text_of(library->search);
    each(machine.toolkits);
    if (machine.windows) each(machine.windows->pythons);
  }

  void caption(PythonEnvironment& python) const {
    python.found_by = text_of(python.discovery);
    each(python.search_path);
  }

  void caption(Shadowing& shadowing) const {
    shadowing.origin = text_of(shadowing.folder);
    caption(shadowing.hidden);
  }

  void caption(OtherPython& other) const {
    if (other.role == OtherPython::Role::installed) other.name = text_of(other.discovery);
  }

  void caption(OrderEffect& effect) const {
    each(effect.taken);
    caption(effect.second);
  }

 private:
  template <class Fact>
  std::string text_of(const Fact& fact) const {
    return language_.render(words_for(fact));
  }

  const Language& language_;
};

}  // namespace

void add_words(Facts& facts, const Language& language) {
  const Captioner captioner(language);
  if (facts.machine) captioner.caption(*facts.machine);
  if (facts.python) captioner.caption(*facts.python);
  captioner.each(facts.frameworks);
  captioner.each(facts.libraries);
  captioner.each(facts.surroundings.shadowings);
  captioner.each(facts.surroundings.other_pythons);
  captioner.each(facts.surroundings.order_effects);
  captioner.each(facts.surroundings.openmp_runtimes);
}

}  // namespace gpuvet
