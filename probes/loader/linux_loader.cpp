#include "probes/loader/linux_loader.h"

#include <algorithm>
#include <set>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/loader/linux_binding.h"
#include "probes/loader/linux_search.h"

namespace gpuvet {
namespace {

// The outcome of a search: the copy that the loader stops at, and the rest.
struct Choice {
  std::optional<Candidate> taken;
  std::optional<ElfLibrary> elf;  // Absent where the copy taken is damaged.
  std::string damage;
  std::optional<OtherCopy> foreign;  // The first copy passed over for its machine type.
  std::vector<OtherCopy> others;
};

// The loader passes over what it cannot open and what is for another machine. At anything else
// it stops, even if that is no library at all.
void consider(const Host& host, const Candidate& candidate, Choice& choice) {
  const FileKind kind = host.stat(candidate.path).kind;
  if (kind == FileKind::dead_link) {
    choice.others.push_back(
        {candidate.path, PassedOver::dead_link, host.link_target(candidate.path).value_or("")});
    return;
  }
  const auto file = host.map(candidate.path);
  if (!file && (kind == FileKind::file || kind == FileKind::forbidden)) {
    choice.others.push_back({candidate.path, PassedOver::unreadable, file.error().message});
  } else if (const auto machine = file ? foreign_elf_machine(file->bytes) : std::nullopt) {
    choice.others.push_back({candidate.path, PassedOver::other_machine, *machine});
    if (!choice.foreign) choice.foreign = choice.others.back();
  } else {
    choice.taken = candidate;
    auto elf = file ? ElfLibrary::parse(*file) : file.error();
    if (elf) choice.elf = std::move(*elf);
    if (!elf) choice.damage = elf.error().message;
  }
}

void add_loser(const Host& host, const Candidate& loser, const Candidate& winner,
               std::vector<OtherCopy>& others) {
  const auto is_loser = [&](const OtherCopy& copy) {
    return host.same_file(copy.path, loser.path);
  };
  if (host.same_file(loser.path, winner.path) || std::ranges::any_of(others, is_loser)) return;
  others.push_back({.path = loser.path,
                    .why = PassedOver::later_step,
                    .winner = winner.search,
                    .search = loser.search});
}

Choice choose(const Host& host, const std::vector<Candidate>& candidates) {
  Choice choice;
  for (const Candidate& candidate : candidates) {
    if (choice.taken) {
      add_loser(host, candidate, *choice.taken, choice.others);
    } else if (find_by(choice.others, &OtherCopy::path, candidate.path) == nullptr) {
      consider(host, candidate, choice);
    }
  }
  return choice;
}

LoadProblem refusal(const std::string& name, const Choice& choice, const LoadedObject* asker) {
  LoadProblem problem{.library = name, .chain = chain_to(asker), .other_copies = choice.others};
  if (choice.taken) {
    problem.fault = LoadFault::damaged;
    problem.path = choice.taken->path;
    problem.search = choice.taken->search;
    problem.detail = choice.damage;
  } else if (choice.foreign) {
    problem.fault = LoadFault::wrong_machine;
    problem.path = choice.foreign->path;
    problem.detail = "it is for " + choice.foreign->detail;
    problem.other_copies.clear();
  }
  return problem;
}

class LinuxLoader final : public Loader {
 public:
  LinuxLoader(const Host& host, const Cpu& cpu, const std::string& program)
      : host_(host), search_(host, cpu), assume_python_(program.empty()) {
    LoadPrediction ignored;
    if (LoadedObject* loader = obtain(std::string(Glibc::loader_path), nullptr, ignored)) {
      loader->library.search = {SearchStep::dynamic_loader};
    }
    if (!program.empty()) {
      startup_problems_ = load({.kind = LoadRequest::Kind::native, .target = program}).problems;
    }
  }

  LoadPrediction load(const LoadRequest& request) override {
    using enum LoadRequest::Kind;
    LoadPrediction result;
    if (request.kind == add_folder || request.kind == add_to_path) return result;
    const std::size_t loaded_before = objects_.size();
    const LoadedObject* caller = request.caller.empty() ? program_ : already_loaded(request.caller);
    LoadedObject* root = obtain(request.target, caller, result, true);
    std::vector<LoadedObject*> group;
    if (root != nullptr) {
      const bool starts = program_ == nullptr && text::contains(request.target, "/");
      group = gather(starts ? start_process(*root) : std::vector{root}, loaded_before, result);
      bind(group, loaded_before, request.kind == native, result);
      if (!starts) check_stacks(loaded_before, result);
      if (starts) global_scope_.assign(group.begin(), group.end());
    }
    if (request.optional && !result.problems.empty()) {
      unload_from(loaded_before);
      return {};
    }
    for (const LoadedObject* object : group) {
      if (request.global) add_once(global_scope_, object);
    }
    // An interpreter that cannot start fails every import, and is the cause.
    if (!request.optional && !startup_problems_.empty()) result.problems = startup_problems_;
    return result;
  }

  std::vector<Library> copies_of(const std::string& name) const override {
    std::vector<Library> copies;
    for (const Candidate& candidate : search_.candidates(name, program_, program_)) {
      const auto is_this = [&](const Library& copy) {
        return host_.same_file(*copy.path, candidate.path);
      };
      if (choose(host_, {candidate}).taken && std::ranges::none_of(copies, is_this)) {
        copies.push_back({.name = name, .path = candidate.path, .search = candidate.search});
      }
    }
    return copies;
  }

  text::Strings search_folders() const override { return search_.folders(program_, program_); }

 private:
  template <class Matches>
  LoadedObject* loaded_where(Matches matches) const {
    const auto found =
        std::ranges::find_if(objects_, [&](auto& object) { return matches(*object); });
    return found != objects_.end() ? found->get() : nullptr;
  }

  LoadedObject* already_loaded(const std::string& name) const {
    return loaded_where([&](const LoadedObject& object) { return has(object.names, name); });
  }

  // The object for `name`: one that is loaded, or a new one. A failure goes into `result`.
  LoadedObject* obtain(const std::string& name, const LoadedObject* asker, LoadPrediction& result,
                       bool opened = false) {
    LoadedObject* object = already_loaded(name);
    if (object != nullptr) return note_shadowed_copies(*object, name, asker);
    Choice choice = choose(host_, search_.candidates(name, asker, program_));
    Library library{.name = path::filename(name),
                    .search = choice.taken ? choice.taken->search : Search{SearchStep::not_found},
                    .needed_by = asker != nullptr && !opened ? asker->path() : "",
                    .other_copies = choice.others};
    if (choice.taken) library.path = choice.taken->path;
    if (!choice.elf) {
      if (find_by(result.problems, &LoadProblem::library, library.name) == nullptr) {
        result.problems.push_back(
            refusal(library.name, choice, asker == program_ && opened ? nullptr : asker));
        result.libraries.push_back(std::move(library));
      }
      return nullptr;
    }
    const FileId id = host_.stat(*library.path).id;
    object = loaded_where([&](const LoadedObject& other) { return other.id == id; });
    if (object == nullptr) object = add(std::move(library), std::move(*choice.elf), id);
    if (object->names.empty()) introduce(*object, opened ? nullptr : asker);
    object->names.push_back(name);
    return object;
  }

  LoadedObject* add(Library library, ElfLibrary elf, FileId id) {
    objects_.push_back(std::make_unique<LoadedObject>(
        LoadedObject{.library = std::move(library), .elf = std::move(elf), .id = id}));
    return objects_.back().get();
  }

  static void introduce(LoadedObject& object, const LoadedObject* parent) {
    object.parent = parent;
    object.origin = path::parent(object.path());
    object.names.push_back(object.path());
    if (const auto soname = object.elf.image.string_of(elf::Tag::soname)) {
      object.names.emplace_back(*soname);
    }
  }

  // A loaded library answers to its name, even where `asker` would have found its own copy.
  LoadedObject* note_shadowed_copies(LoadedObject& loaded, const std::string& name,
                                     const LoadedObject* asker) {
    // Hundreds of files in one folder ask for libc, and one search speaks for them all.
    if (!compared_.emplace(name, asker != nullptr ? asker->origin : "").second) return &loaded;
    const auto own = search_.candidates(name, asker, program_);
    auto& others = loaded.library.other_copies;
    if (!own.empty() && host_.stat(own.front().path).id != loaded.id &&
        find_by(others, &OtherCopy::path, own.front().path) == nullptr) {
      others.push_back({own.front().path, PassedOver::already_loaded});
    }
    return &loaded;
  }

  // The program and its preloaded libraries. One of those that does not load is ignored.
  std::vector<LoadedObject*> start_process(LoadedObject& program) {
    program_ = &program;
    if (!program.elf.image.interpreter().empty()) {
      program.origin = path::parent(host_.real_path(program.path()));
    }
    std::vector<LoadedObject*> roots{&program};
    const std::string preloads =
        host_.variable("LD_PRELOAD").value_or("") + " " + host_.read_or_empty("/etc/ld.so.preload");
    for (const auto& name : text::words(text::replace_all(preloads, ":", " "))) {
      LoadPrediction ignored;
      const std::string file =
          text::contains(name, "/") ? search_.glibc().expand(name, program.origin) : name;
      if (LoadedObject* preloaded = obtain(file, &program, ignored)) {
        preloaded->library.search = {SearchStep::ld_preload};
        add_once(roots, preloaded);
      }
    }
    return roots;
  }

  // Breadth first, as glibc: the order decides which of two copies of a name is loaded.
  std::vector<LoadedObject*> gather(std::vector<LoadedObject*> group, std::size_t loaded_before,
                                    LoadPrediction& result) {
    for (std::size_t next = 0; next < group.size(); ++next) {
      LoadedObject& object = *group[next];
      if (is_new(&object, loaded_before)) {
        for (const auto name : object.elf.image.needed()) {
          LoadedObject* need = obtain(std::string(name), &object, result);
          if (need != nullptr) add_once(object.needs, need);
          object.incomplete = object.incomplete || need == nullptr;
        }
      }
      for (LoadedObject* need : object.needs) add_once(group, need);
    }
    std::vector<Library> found;
    found.reserve(group.size());
    for (const LoadedObject* object : group) found.push_back(as_seen_from(*object, group));
    result.libraries.insert(result.libraries.begin(), found.begin(), found.end());
    return group;
  }

  // A library from an earlier request hangs below the first file of this one to need it.
  static Library as_seen_from(const LoadedObject& object, const std::vector<LoadedObject*>& group) {
    Library library = object.library;
    const auto needer = std::ranges::find_if(
        group, [&](const LoadedObject* other) { return has(other->needs, &object); });
    if (&object == group.front()) {
      library.needed_by.clear();
    } else if (needer != group.end()) {
      library.needed_by = (*needer)->path();
    }
    return library;
  }

  bool is_new(const LoadedObject* object, std::size_t loaded_before) const {
    return std::any_of(objects_.begin() + static_cast<std::ptrdiff_t>(loaded_before),
                       objects_.end(), [&](const auto& owned) { return owned.get() == object; });
  }

  void bind(const std::vector<LoadedObject*>& group, std::size_t loaded_before, bool lazy,
            LoadPrediction& result) const {
    BindingRules rules{global_scope_, lazy, assume_python_};
    for (const LoadedObject* object : group) add_once(rules.scope, object);
    for (std::size_t index = loaded_before; index < objects_.size(); ++index) {
      append(result.problems, binding_problems(host_, *objects_[index], rules));
    }
  }

  // From 2.41 on, glibc no longer makes the stack executable for a library that is opened late.
  void check_stacks(std::size_t loaded_before, LoadPrediction& result) const {
    const auto& version = search_.glibc().version;
    if (version < Version{2, 41} || program_ == nullptr ||
        program_->elf.image.wants_executable_stack() ||
        text::contains(host_.variable("GLIBC_TUNABLES").value_or(""), "glibc.rtld.execstack=2")) {
      return;
    }
    for (std::size_t index = loaded_before; index < objects_.size(); ++index) {
      const LoadedObject& object = *objects_[index];
      if (!object.elf.image.wants_executable_stack()) continue;
      result.problems.push_back({.fault = LoadFault::executable_stack,
                                 .library = object.library.name,
                                 .path = object.path(),
                                 .chain = chain_to(object.parent),
                                 .detail = version->str()});
    }
  }

  void unload_from(std::size_t count) {
    std::erase_if(global_scope_, [&](const auto* object) { return is_new(object, count); });
    if (is_new(program_, count)) program_ = nullptr;
    objects_.resize(count);
  }

  const Host& host_;
  LinuxSearch search_;
  bool assume_python_;
  std::vector<std::unique_ptr<LoadedObject>> objects_;
  std::vector<const LoadedObject*> global_scope_;
  const LoadedObject* program_ = nullptr;
  std::vector<LoadProblem> startup_problems_;
  std::set<std::pair<std::string, std::string>> compared_;  // A name, and the folder that asked.
};

}  // namespace

std::unique_ptr<Loader> make_linux_loader(const Host& host, const Cpu& cpu,
                                          const std::string& program) {
  return std::make_unique<LinuxLoader>(host, cpu, program);
}

}  // namespace gpuvet
