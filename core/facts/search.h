#pragma once

#include <string>

#include "core/base/fields.h"

// How files were found. Probes set these, and the words for them are drawn from them at the end.
namespace gpuvet {

GPUVET_ENUM(SearchStep, none, not_found,
            // The Linux loader's.
            given_path, rpath, inherited_rpath, ld_library_path, runpath, ld_so_cache,
            system_folder, dynamic_loader, ld_preload,
            // The Windows loader's.
            given_dll_path, own_folder, python_folder, dll_directory, conda_folders, system32,
            windows_folder, working_folder, path_variable, known_dlls, loaded_by_python,
            // Why a DLL was not looked for.
            part_of_python, part_of_windows, manifest, no_system32, delay_loaded,
            // No loader's.
            nvsmi_folder, own_package, own_toolkit, earlier_import, watched_job)

// The step of a search that leads to a library.
struct Search {
  SearchStep step = SearchStep::none;
  std::string of;         // The file with the inherited RPATH, or the module that came earlier.
  std::string framework;  // Whose process it is, in a list that mixes several.
  bool already_loaded = false;  // By an earlier request, from a folder that only that one had.
  GPUVET_FIELDS(step, of, framework, already_loaded)

  bool operator==(const Search&) const = default;
};

// Why a copy of a library was not taken.
GPUVET_ENUM(PassedOver, none, dead_link, unreadable, other_machine, other_python, later_step,
            comes_later, searched_later, winner_listed, already_loaded, unfit_too, unfit_stand_in,
            other_folder, ignored_path, stale_path, x64_folder, inactive_conda, not_on_path,
            not_added, in_package)

// How an interpreter or a CUDA toolkit was come upon.
GPUVET_ENUM(Discovery, none, option, virtual_env, conda_prefix, path_variable, working_folder,
            beside_file, conda, pyenv, uv, virtualenvwrapper, pipenv, poetry, jupyter, store,
            registry, usual_folder, cuda_home, cuda_path, nvcc_on_path, beside_gpuvet, watched_job)

}  // namespace gpuvet
