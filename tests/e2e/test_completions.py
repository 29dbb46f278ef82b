"""The installed completions in real shells, and the man page, held against --help."""

import re

import environments
import help_text
import pytest
from product import ROOT, run, succeed
from shells import offered


@pytest.fixture(scope="module")
def share(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    succeed("cmake", "--install", ROOT / "build/linux", "--prefix", prefix)
    return prefix / "share"


@pytest.fixture(params=["bash", "zsh", "fish", "powershell"])
def ask(request, share, tmp_path):
    program = None
    if request.param == "powershell":
        program = environments.conda("powershell", "powershell=7.5") / "bin/pwsh"
    (tmp_path / "saved-1.json").touch()
    (tmp_path / "saved-2.json").touch()
    return lambda lines: dict(zip(lines, offered(request.param, share, lines, tmp_path, program)))


def test_a_shell_offers_each_commands_options_and_no_others(ask):
    commands = help_text.commands()

    offers = ask(["gpuvet ", *(f"gpuvet {command} --" for command in commands)])

    assert set(commands) <= offers["gpuvet "]
    for command in commands:
        flags = {word for word in offers[f"gpuvet {command} --"] if word.startswith("--")}
        assert flags - {"--version"} == help_text.long_options(command), command


def test_a_shell_offers_values(ask):
    expected = {
        "gpuvet --expect ": {"gpu", "cpu"},
        "gpuvet deps --format ": {"text", "json", "html"},
        "gpuvet bench --backend o": {"onednn", "openblas"},
        "gpuvet -o a.json bench --kernel av": {"avx2", "avx512"},
        "gpuvet explain library-": {"library-not-found"},
        "gpuvet deps sav": {"saved-1.json", "saved-2.json"},
        "gpuvet check --python sav": {"saved-1.json", "saved-2.json"},
    }

    offers = ask(list(expected))

    for line, words in expected.items():
        assert words <= offers[line], line
        assert "--help" not in offers[line] and "bench" not in offers[line], line


def test_the_man_page_is_valid_and_describes_every_option_under_its_command(share):
    page = share / "man/man1/gpuvet.1"
    problems = run("mandoc", "-T", "lint", "-W", "warning", page).stdout.splitlines()
    text = re.sub(".\b", "", run("mandoc", "-T", "ascii", "-O", "width=300", page).stdout)

    sections = re.split(r"^   gpuvet (\w+) .*$", text.partition("\nEXIT STATUS")[0], flags=re.M)

    assert [problem for problem in problems if "missing date" not in problem] == []
    assert sections[1::2] == help_text.commands()
    for command, section in zip(sections[1::2], sections[2::2]):
        flags = re.findall(r"^       (?:-\w, )?(--[\w-]+)", section, re.MULTILINE)
        assert set(flags) == help_text.long_options(command)
        for line in help_text.option_lines(command):
            assert " ".join(line.partition("  ")[2].split()) in " ".join(section.split())
