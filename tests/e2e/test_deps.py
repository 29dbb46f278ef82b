"""`gpuvet deps` beside the real loader, on libraries that the real linker made."""

import os
import random
import shutil
import sys

import pytest
from native import files_by_deps, files_by_ldd, library
from product import gpuvet_json, refusal, run


def dlopen_error(path, env=None):
    return run(sys.executable, "-c", f"import ctypes; ctypes.CDLL({str(path)!r})", env=env).stderr


@pytest.mark.parametrize("seed", range(12))
def test_a_random_tangle_resolves_as_ldd_does(tmp_path, seed):
    chance = random.Random(seed)
    folders = ["a", "b", "c", "b/glibc-hwcaps/x86-64-v2", "c/tls"]
    link_against = []
    for index in range(5):
        name = f"lib{index}.so"
        for folder in chance.sample(folders, 2):
            search = ":".join(f"$ORIGIN/../{f}" for f in chance.sample("abc", 2))
            kind = chance.choice([{}, {"rpath": search}, {"runpath": search}])
            needs = chance.sample(link_against, min(len(link_against), 2))
            top = library(tmp_path / folder / name, needs=needs, **kind)
        link_against.append(top)
    top = library(
        tmp_path / "top/libtop.so", needs=link_against[-2:], rpath="$ORIGIN/../a:$ORIGIN/../b"
    )

    for search in (None, tmp_path / "c", f"{tmp_path}/b;{tmp_path}/a", ":/nowhere", "../a"):
        options = {"env": {"LD_LIBRARY_PATH": search}, "cwd": tmp_path / "top"}
        assert files_by_deps(top, **options) == files_by_ldd(top, **options), search


def test_system_programs_resolve_as_ldd_does():
    for name in ("cmake", "git", "gcc", "ls"):
        program = os.path.realpath(shutil.which(name))
        files, missing = files_by_deps(program)
        assert (files, missing) == files_by_ldd(program)
        assert any("libc.so" in file for file in files)
        assert gpuvet_json("deps", program).record["findings"] == []


def test_a_preloaded_library_answers_to_its_soname(tmp_path):
    own = library(tmp_path / "app/libx.so")
    top = library(tmp_path / "app/libtop.so", needs=[own], rpath="$ORIGIN")
    env = {"LD_PRELOAD": library(tmp_path / "other.so", soname="libx.so")}
    assert str(own) not in files_by_deps(top, env=env)[0]
    assert files_by_deps(top, env=env) == files_by_ldd(top, env=env)


@pytest.mark.parametrize("hash_style", ["gnu", "sysv"])
@pytest.mark.parametrize(
    ("old_versions", "new_versions", "finding", "loader_says"),
    [
        (None, None, "symbol-not-found", "undefined symbol: fresh"),
        ("V1 {*;};", "V1 {*;};", "symbol-not-found", "undefined symbol: fresh, version V1"),
        ("V1 {*;};", "V1 {stale;}; V2 {fresh;} V1;", "symbol-version-not-found", "`V2' not found"),
    ],
)
def test_a_shadowing_copy_is_named_and_the_fix_works(
    tmp_path, hash_style, old_versions, new_versions, finding, loader_says
):
    flags = [f"-Wl,--hash-style={hash_style}"]
    old = library(tmp_path / "old/libx.so", "void stale(){}", versions=old_versions, flags=flags)
    source = "void stale(){} void fresh(){}"
    new = library(tmp_path / "app/libx.so", source, versions=new_versions, flags=flags)
    source = "void fresh(); __attribute__((weak)) void maybe(); void top(){ fresh(); maybe(); }"
    top = library(tmp_path / "app/libtop.so", source, [new], runpath="$ORIGIN", flags=flags)
    env = {"LD_LIBRARY_PATH": old.parent}

    result = gpuvet_json("deps", top, env=env)

    assert loader_says in dlopen_error(top, env)
    assert (result.status, result.ids("error")) == (1, [finding])
    assert result.findings("error")[0]["fix"].startswith(
        f"take {old.parent} out of LD_LIBRARY_PATH"
    )
    assert dlopen_error(top) == ""
    assert gpuvet_json("deps", top).record["findings"] == []


def test_a_library_that_exports_nothing_still_has_its_needs_checked(tmp_path):
    source = "void absent(); __attribute__((constructor)) static void start(){ absent(); }"
    top = library(tmp_path / "libtop.so", source)
    assert "undefined symbol: absent" in dlopen_error(top)
    assert gpuvet_json("deps", top, "--python", sys.executable).ids("error") == ["symbol-not-found"]
    alone = gpuvet_json("deps", top)
    assert (alone.status, alone.ids("warning")) == (0, ["symbol-not-found"])


def test_a_missing_library_has_a_null_path_and_its_chain(tmp_path):
    leaf = library(tmp_path / "libleaf.so")
    middle = library(tmp_path / "libmid.so", needs=[leaf], runpath="$ORIGIN")
    top = library(tmp_path / "libtop.so", needs=[middle], runpath="$ORIGIN")
    leaf.unlink()

    result = gpuvet_json("deps", top)

    assert (result.status, result.verdict) == (1, "broken")
    assert result.ids("error") == ["library-not-found"]
    assert f"chain: {top} -> libmid.so -> libleaf.so" in result.findings("error")[0]["evidence"]
    assert [e["path"] for e in result.record["libraries"] if e["name"] == "libleaf.so"] == [None]


def test_a_bad_dependency_is_a_finding_and_a_bad_argument_is_bad_input(tmp_path):
    cut = library(tmp_path / "libcut.so")
    top = library(tmp_path / "libtop.so", needs=[cut], runpath="$ORIGIN")
    sound = cut.read_bytes()

    cut.write_bytes(sound[:18] + b"\xb7\0" + sound[20:])
    assert gpuvet_json("deps", top).ids("error") == ["library-wrong-machine"]

    cut.write_bytes(sound[:5000])
    result = gpuvet_json("deps", top)
    assert (result.status, result.ids("error")) == (1, ["library-damaged"])

    os.mkfifo(tmp_path / "pipe.so")
    (tmp_path / "empty.so").touch()
    (tmp_path / "text.so").write_text("INPUT(libc.so.6)\n" * 9)
    for name, cause in [
        ("libcut.so", "cut short"),
        ("pipe.so", "not a regular file"),
        ("empty.so", "it is empty"),
        ("text.so", "not an ELF file"),
        ("absent.so", "does not exist"),
        (".", "not a regular file"),
    ]:
        assert cause in refusal("deps", name, cwd=tmp_path, timeout=20)
