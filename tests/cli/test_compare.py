"""``lr-workbench compare``, and the files that it writes."""

import hashlib
import json
import shlex
from pathlib import Path

import pytest
from pypdf import PdfReader

import workbench as wb
from workbench.cli.main import main

FILES = ["background.csv", "control.csv", "recovered.csv"]
HOSTILE = '<script> #read("x") $a$ "q" *b* стекло'


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = wb.simulate("normal", sources=41, replicates=4).to_frame()
    for name, part in zip(FILES, (frame[4:], frame[:2], frame[2:4]), strict=True):
        part.to_csv(name, index=False)
    frame.to_csv("with-case.csv", index=False)
    return [wb.read_measurements(name) for name in FILES]


@pytest.fixture
def compare(capsys):
    def run(*words):
        assert main(["compare", *words, "--json"]) == 0, capsys.readouterr().err
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return run


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def test_the_default_is_the_recommended_system(compare, tables, capsys):
    said = compare(*FILES)
    assert said["log10_lr"] == wb.recommend(tables[0], 2, 2).compare(*tables[1:]).log10_lr
    assert said["log10_lr"] == pytest.approx(sum(said[term] for term in ("baseline", "similarity", "rarity", "bound")))
    assert (said["reportable"], said["calibrated"], said["m"], said["n"]) == (True, True, 2, 2)
    assert main(["compare", *FILES]) == 0
    assert capsys.readouterr().out.startswith(said["sentence"])


def test_a_named_model_is_the_textbooks_even_with_the_cases_rows_in_the_background(compare, tables):
    said = compare("with-case.csv", *FILES[1:], "--model", "kernel", "--bandwidth", "0.3")
    model = wb.TwoLevelKernel(0.3).fit(wb.read_measurements("with-case.csv"))
    assert said["log10_lr"] == model.compare(*tables[1:]).log10_lr
    assert (said["concerns"], said["reportable"], said["sentence"]) == (["own rows"], None, None)
    assert "'s1'" in said["notes"][0]
    assert "uncalibrated" in said["notes"][1]


def test_no_lr_is_reported_without_validation(compare, capsys):
    Path("tiny.csv").write_text("source,measurement\na,0\na,10\nb,1\nb,9\nc,2\nc,8\n")
    said = compare("tiny.csv", *FILES[1:], "--report", "r.pdf", "--courtroom", "c.html")
    assert (said["reportable"], said["sentence"], said["verbal"]) == (False, None, None)
    assert "No figure can be reported" in pages("r.pdf")[0]
    assert "No figure can be reported" in Path("c.html").read_text("utf-8")
    assert "log10 LR" not in " ".join(pages("r.pdf"))
    assert main(["compare", "tiny.csv", *FILES[1:]]) == 0
    assert capsys.readouterr().out.startswith("There is no reportable LR")


def test_the_reports_own_command_gives_the_same_bytes(compare, tmp_path):
    Path("lab.csv").write_text("from,words\n1,little\n2,plenty\n")
    paths = [str(tmp_path / name) for name in FILES]
    said = compare(*paths, "--prosecution", HOSTILE, "--scale", "lab.csv", "--seed", "2", "--report", "first.pdf")
    plain, *annex = pages("first.pdf")
    assert said["sentence"] in plain
    assert HOSTILE in said["sentence"]
    assert "On the lab scale" in plain
    assert not any(word in plain.lower() for word in ("log", "cllr", "match", "identif"))
    assert annex[0].startswith("Technical annex")
    text = " ".join(annex)
    assert all(hashlib.sha256(Path(name).read_bytes()).hexdigest() in text.replace(" ", "") for name in FILES)
    command = shlex.split(text[text.index("lr-workbench compare") : text.index("report.pdf") + len("report.pdf")])
    assert str(tmp_path) not in text
    assert main(command[1:]) == 0
    assert Path("report.pdf").read_bytes() == Path("first.pdf").read_bytes()


def test_a_saved_case_reopens_and_a_changed_value_shows_both(compare):
    first = compare(*FILES, "--model", "normal", "--title", "R v X", "--save", "case.json")
    again = compare("case.json")
    assert (again["log10_lr"], again["saved"]["agrees"]) == (first["log10_lr"], True)
    document = json.loads(Path("case.json").read_bytes())
    document["result"]["log10_lr"], document["software_version"] = 4, "0.0.1"
    Path("old.json").write_text(json.dumps(document))
    changed = compare("old.json", "--report", "r.pdf")
    assert (changed["log10_lr"], changed["saved"]["log10_lr"]) == (first["log10_lr"], 4)
    assert "Version 0.0.1 saved an LR of 10,000" in changed["notes"][0]
    assert f"{first['log10_lr']:.6f}" in changed["notes"][0]
    assert "version 0.0.1 of the software gave 10,000" in pages("r.pdf")[0]
    assert "straight from a formula" in pages("r.pdf")[0]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([*FILES, "--report", "control.csv"], "overwrite"),
        ([*FILES, "--report", "link.pdf"], "overwrite"),
        ([*FILES, "--report", "with-case.csv"], "ends in .pdf"),
        ([*FILES, "--report", "nowhere/r.pdf"], "no folder"),
        ([*FILES, "--model", "best"], "no model 'best'"),
        ([*FILES, "--bandwidth", "0.3"], "name a model"),
        ([*FILES, "--model", "normal", "--bandwidth", "0.3"], "no bandwidth"),
        ([*FILES, "--model", "kernel", "--bandwidth", "nan"], "bandwidth"),
        ([*FILES, "--scale", "unheard-of"], "--scale takes"),
        ([*FILES, "--seed", "-1"], "seed"),
        ([*FILES[:2], "absent.csv"], "absent.csv"),
        ([*FILES[:2], "background.csv"], "40 sources"),
        (FILES[:2], "three tables"),
        (FILES[:1], "three tables"),
        (["case.json", "--model", "normal"], "--model does not apply"),
    ],
)
def test_bad_input_gets_one_message_and_harms_nothing(words, message, capsys):
    Path("link.pdf").hardlink_to("background.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(["compare", *words]) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
