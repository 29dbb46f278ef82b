"""Which language gpuvet speaks, and saved records that are worded again."""

import json
import re
import shutil
import subprocess

import help_text
import pytest
from product import GPUVET, ROOT, gpuvet, gpuvet_json, refusal, variables
from stand_ins import Venv

NO_LOCALE = dict.fromkeys(["LC_ALL", "LC_MESSAGES", "LANG", "LANGUAGE"])
CHINESE = {**NO_LOCALE, "LANG": "zh_CN.UTF-8"}
RELEASED = ROOT / "tests/records/0.1.0-bench.json"
CASES = ROOT / "tests/cases"
WORDED = ("verdict", "findings", "checks", "explanations", "language")


def is_chinese(text):
    return bool(re.search("[\u4e00-\u9fff]", text))


def wording(record):
    return {key: record[key] for key in WORDED}


def ids(record):
    return [finding["id"] for finding in record["findings"]]


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    """The arguments of a check that finds a damaged library."""
    venv = Venv(tmp_path_factory.mktemp("broken") / "env").add_torch()
    venv.write("nvidia/cublas/lib/libcublas.so.12", "no library")
    return ["--static", "--python", venv.folder]


@pytest.mark.parametrize(
    ("locale", "chinese"),
    [
        ({}, False),
        ({"LANG": "zh_CN.UTF-8"}, True),
        ({"LANG": "zh_TW.utf8"}, True),
        ({"LANG": "de_DE.UTF-8"}, False),
        ({"LANG": "zh_CN.GBK"}, False),
        ({"LANG": "en_US.UTF-8", "LC_MESSAGES": "zh_CN"}, True),
        ({"LC_MESSAGES": "zh_CN", "LC_ALL": "en_US.UTF-8"}, False),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": ""}, True),
        ({"LANG": "en_US.UTF-8", "LANGUAGE": "fr:zh_CN:en"}, True),
        ({"LANG": "zh_CN.UTF-8", "LANGUAGE": "en:zh"}, False),
        ({"LC_ALL": "C", "LANG": "zh_CN.UTF-8", "LANGUAGE": "zh"}, False),
    ],
)
def test_the_locale_is_read_in_gettexts_order(locale, chinese):
    assert is_chinese(gpuvet("--help", env={**NO_LOCALE, **locale}).stdout) == chinese


@pytest.mark.parametrize("name", ["zh", "ZH", "zh-CN", "zh_CN.UTF-8", "zh-Hans", "中文"])
def test_lang_takes_the_usual_names_of_chinese(name):
    assert is_chinese(gpuvet("--lang", name, "--help").stdout)


@pytest.mark.parametrize("name", ["en", "EN", "en-US", "en_GB.UTF-8"])
def test_lang_overrides_the_locale(name):
    assert gpuvet("help", f"--lang={name}", env=CHINESE).stdout == gpuvet("--help").stdout


@pytest.mark.parametrize("name", ["fr", "", "zhx", "english-zh"])
def test_an_unknown_language_is_refused_with_those_that_exist(name):
    assert "en and zh" in refusal("--help", "--lang", name)
    assert "en 或 zh" in refusal("--lang", name, env=CHINESE)


def test_a_watched_job_keeps_its_own_lang():
    for start in (["--"], []):
        done = gpuvet("watch", "--format", "json", *start, "echo", "--lang", "fr")
        assert (done.status, done.stdout) == (0, "--lang fr\n")
        assert json.loads(done.stderr)["language"] == ""


@pytest.mark.parametrize(
    "arguments",
    [
        ["chekc"],
        ["help", "chekc"],
        ["--statik"],
        ["--expect", "tpu"],
        ["--fail-on", "note"],
        ["--timeout", "0"],
        ["--timeout", "soon"],
        ["--gpu", "1", "--gpu", "2"],
        ["--gpu", "?"],
        ["--driver", "12.4"],
        ["--mirror", "?"],
        ["--import", "1 2"],
        ["--format", "xml"],
        ["--root", "/no/such"],
        ["--python", "/no/such"],
        ["--python", "/dev/null"],
        ["--python", "/bin/ls"],
        ["--script", "/no/such"],
        ["--all", "--wheel", "a.whl"],
        ["-o", "/no/such/a.json"],
        ["-o", "a.pdf"],
        ["deps"],
        ["deps", "/no/such"],
        ["deps", "/etc/passwd"],
        ["explain", "???"],
        ["report", RELEASED, "--rediagnose"],
        ["watch"],
        ["watch", "--pid", "999999999"],
    ],
    ids=str,
)
def test_a_refusal_is_in_the_language_that_is_named_after_the_slip(arguments):
    english, chinese = refusal(*arguments), refusal(*arguments, "--lang", "zh")
    assert is_chinese(chinese) and not is_chinese(english)
    assert not re.search(r"\b(is|it|not|no) ", chinese)


def test_every_page_of_help_is_translated_and_has_the_same_flags_and_examples():
    for page in [[], *([command] for command in help_text.commands())]:
        english, chinese = (gpuvet("help", *page, "--lang", lang).stdout for lang in ("en", "zh"))
        assert is_chinese(chinese.splitlines()[0])
        for pattern in (r"^  (-\S+)", r"^    (gpuvet.*)"):
            assert re.findall(pattern, chinese, re.M) == re.findall(pattern, english, re.M) != []
        lines = (english + chinese).splitlines()
        assert max(len(line.encode("gbk")) for line in lines) <= 100


def test_json_stays_english_beside_chinese_text_and_html(broken, tmp_path):
    saving = ["-o", "a.json", "-o", "a.html"]
    done = gpuvet(*broken, *saving, env=CHINESE, cwd=tmp_path)

    english = gpuvet_json(*broken).record
    assert is_chinese(done.stdout) and done.stderr == "已保存 a.json\n已保存 a.html\n"
    assert wording(gpuvet_json(*broken, env=CHINESE).record) == wording(english)
    saved = (tmp_path / "a.json").read_text()
    assert not is_chinese(saved) and json.loads(saved)["language"] == ""
    inside = gpuvet_json("report", tmp_path / "a.html", "--lang", "zh").record
    assert inside["verdict"]["summary"] in (tmp_path / "a.html").read_text()
    assert ids(inside) == ids(english) != []


def test_a_reason_is_english_as_a_fact_and_chinese_in_a_sentence(broken):
    record = gpuvet_json(*broken, "--lang", "zh").record
    (finding,) = (one for one in record["findings"] if one["id"] == "library-damaged")
    assert record["language"] == "zh"
    assert finding["summary"].endswith("它不是 ELF 文件")
    assert record["frameworks"][0]["on_import"]["problems"][0]["detail"] == "it is not an ELF file"


@pytest.mark.parametrize(("saved", "wanted"), [("zh", "en"), ("en", "zh")])
@pytest.mark.parametrize("name", ["a.json", "a.html"])
@pytest.mark.parametrize("redaction", [[], ["--no-redact"]])
def test_a_report_is_drawn_as_if_it_had_been_made_in_the_other_language(
    broken, tmp_path, saved, wanted, name, redaction
):
    options = {"cwd": tmp_path, "env": {"HOME": broken[-1].parent}}
    gpuvet(*broken, *redaction, "--lang", saved, "-o", name, **options)
    gpuvet(*broken, *redaction, "--lang", wanted, "-o", "direct.json", **options)

    again = gpuvet_json("report", tmp_path / name, "--lang", wanted)

    assert (again.status, again.stderr, again.record["diagnosed_by"]) == (1, "", "")
    assert wording(again.record) == wording(json.loads((tmp_path / "direct.json").read_text()))


@pytest.mark.parametrize("group", sorted({path.name for path in CASES.iterdir()} - {"compare"}))
def test_every_recorded_case_keeps_its_ids_in_chinese(group):
    for case in (CASES / group).glob("*.json"):
        done = gpuvet_json("report", case, "--lang", "zh")
        assert done.stderr == "", case
        assert done.record["language"] == "zh" and is_chinese(done.record["verdict"]["summary"])
        assert ids(done.record) == ids({"findings": [], **json.loads(case.read_text())}), case


def test_a_diagnosis_that_would_change_is_kept_and_that_is_said(broken, tmp_path):
    record = gpuvet_json(*broken, "--lang", "zh").record
    record["findings"][0]["id"] = "library-not-found"
    (tmp_path / "a.json").write_text(json.dumps(record))

    kept = gpuvet_json("report", tmp_path / "a.json", "--lang", "en")
    judged = gpuvet_json("report", tmp_path / "a.json", "--lang", "en", "--rediagnose")

    assert wording(kept.record) == wording(record) and "--rediagnose" in kept.stderr
    assert (judged.stderr, judged.record["language"]) == ("", "")
    assert ids(judged.record)[0] == "library-damaged"


@pytest.mark.parametrize("name", ["0.1.0-check.json", "0.1.0-watch.json", "0.1.0-compare.json"])
def test_a_record_without_facts_opens_as_it_was_saved(name):
    plain = gpuvet_json("report", RELEASED.with_name(name))
    chinese = gpuvet_json("report", RELEASED.with_name(name), "--lang", "zh")
    assert (chinese.status, chinese.record) == (plain.status, plain.record)
    assert plain.stderr == "" and "原样" in chinese.stderr


@pytest.mark.parametrize(
    "topic",
    [
        [],
        ["driver-too-old"],
        ["no kernel image is available"],
        ["libcudnn.so.9: cannot open shared object file"],
    ],
    ids=str,
)
def test_an_explanation_is_worded_again(topic, tmp_path):
    for saved, wanted in (("zh", "en"), ("en", "zh")):
        gpuvet("explain", *topic, "--lang", saved, "-o", tmp_path / "a.html")
        again = gpuvet_json("report", tmp_path / "a.html", "--lang", wanted).record
        assert wording(again) == wording(gpuvet_json("explain", *topic, "--lang", wanted).record)


def test_a_comparison_is_chinese_on_the_screen_and_english_in_json(tmp_path):
    english = wording(gpuvet_json("compare", RELEASED, RELEASED).record)

    done = gpuvet("compare", RELEASED, RELEASED, "-o", tmp_path / "a.json", env=CHINESE)
    piped = subprocess.run(
        [GPUVET, "compare", RELEASED, "-", "--format", "json"],
        input=RELEASED.read_bytes(),
        env=variables(CHINESE),
        capture_output=True,
    )

    assert is_chinese(done.stdout)
    assert wording(json.loads((tmp_path / "a.json").read_text())) == english
    assert json.loads(piped.stdout)["verdict"] == english["verdict"]


def test_a_saved_comparison_is_drawn_in_the_other_language(tmp_path):
    english = wording(gpuvet_json("compare", RELEASED, RELEASED).record)
    gpuvet("compare", RELEASED, RELEASED, "-o", tmp_path / "a.html", env=CHINESE)
    assert wording(gpuvet_json("report", tmp_path / "a.html", "--lang", "en").record) == english


def test_many_records_with_errors_are_compared_in_the_language_that_was_asked_for(tmp_path):
    venv = Venv(tmp_path / "venv").add_torch(None)
    for lang in ("en", "zh"):
        saved = tmp_path / f"{lang}.json"
        gpuvet("--python", venv.folder, "--gpu", "RTX 3060", "--lang", lang, "-o", saved)
        copies = [shutil.copy(saved, tmp_path / f"{lang}{at}.json") for at in range(16)]
        # Several threads read them, and diagnose each again to word it in the other language.
        for _ in range(10):
            done = gpuvet("compare", *copies, "--lang", lang)
            assert (done.status, is_chinese(done.stdout)) == (0, lang == "zh")


def test_a_comparison_quotes_an_error_in_its_own_language(tmp_path):
    for name, cuda, lang in (("works", "12.4", "en"), ("fails", None, "zh")):
        venv = Venv(tmp_path / name).add_torch(cuda)
        options = ("--python", venv.folder, "--gpu", "RTX 3060", "--lang", lang)
        gpuvet(*options, "-o", tmp_path / f"{name}.json")
    files = (tmp_path / "works.json", tmp_path / "fails.json")
    summary = gpuvet_json("compare", *files, env=CHINESE).record["verdict"]["summary"]
    assert "is a CPU build" in summary and summary.isascii()
    assert "CPU 版" in gpuvet_json("compare", *files, "--lang", "zh").record["verdict"]["summary"]
