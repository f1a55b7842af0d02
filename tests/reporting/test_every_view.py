"""What the command, the page, the PDF and the Courtroom must all say alike."""

import io
import json
from html import unescape

import pytest
from pypdf import PdfReader

import workbench as wb
from workbench import casework, voice
from workbench.cli.main import main
from workbench.data import Upload
from workbench.formatting import figure, reported
from workbench.reporting import finding_of


@pytest.fixture
def views(tmp_path, monkeypatch, capsys):
    """The text of each view of a case, by way of its file."""
    monkeypatch.chdir(tmp_path)

    def views(case):
        content = casework.case_bytes(casework.evaluate(case))
        (tmp_path / "case.json").write_bytes(content)
        assert main(["compare", "case.json", "--report", "r.pdf", "--courtroom", "c.html"]) == 0
        panel = wb.ui.Case("saved", saved_file=[Upload("case.json", content)]).wait()
        texts = {
            "command": capsys.readouterr().out,
            "page": " ".join(card.content for card in panel.board.cards.values() if isinstance(card.content, str)),
            "pdf": " ".join(
                page.extract_text() for page in PdfReader(io.BytesIO((tmp_path / "r.pdf").read_bytes())).pages
            ),
            "courtroom": (tmp_path / "c.html").read_text(encoding="utf-8"),
        }
        return {name: " ".join(unescape(text).split()) for name, text in texts.items()}

    return views


def at_a_bound(kind, reference):
    if kind == "score":
        return casework.ScoreCase(wb.ScoreSystem().fit(wb.data.simulate_systems(60).select(["A"])), -6)
    system = wb.load_system(reference / "saved-system-v1.json")
    return casework.Case(system, [[1.318, 1.209, 2.651], [1.257, 1.857, 2.354]], [[1.383, 1.358, 2.395]])


@pytest.mark.parametrize("kind", ["measurements", "score"])
def test_at_a_bound_the_range_has_one_end_as_the_lr_has(views, reference, kind):
    case = at_a_bound(kind, reference)
    result = casework.evaluate(case).result
    low, high = result.log10_range
    assert result.at_bound
    assert reported(low) != reported(high)
    weakest, limit = (low, "at least") if result.log10_lr > 0 else (high, "at most")
    shown = views(case)
    for name, text in shown.items():
        assert f"at least {figure(result.log10_lr)} times" in text
        assert f"{reported(low)} to {reported(high)}" not in text
        assert name == "courtroom" or f"{limit} {reported(weakest)}" in text
        assert name == "command" or f"would probably be at least {figure(weakest)} for the" in text


def test_an_lr_that_resampling_cannot_move_claims_no_range():
    say, others = voice.simulated_recording, voice.simulated_population(12, seconds=13)
    quick = voice.Recogniser(components=4)
    case = voice.build_case(
        trace=say(0, 2, 2), reference=say(0), control=say(0, 3, 13), population=others, recogniser=quick
    )
    evaluation = casework.evaluate(case)
    assert evaluation.reportable
    assert evaluation.summary()["log10_range"] is None
    assert not any("another reference collection" in point for point in finding_of(evaluation).disclosures)


@pytest.mark.parametrize("kind", ["measurements", "score"])
def test_a_system_saved_from_simulated_data_is_labelled_everywhere(views, tmp_path, capsys, kind):
    def saved(system):
        return wb.load_system(Upload("system.json", system.to_bytes()))

    if kind == "score":
        case = casework.ScoreCase(saved(wb.ScoreSystem().fit(wb.data.simulate_systems(60).select(["A"]))), 3)
    else:
        system = wb.Calibrated(wb.TwoLevelNormal(), m=2, n=2).fit(wb.simulate("normal", sources=40))
        case = casework.Case(saved(system), [0.5, 0.6], [0.55, 0.45])
    assert not case.simulated
    assert [name for name, text in views(case).items() if "Simulated data: not a real case" not in text] == []
    main(["compare", "case.json", "--json"])
    assert json.loads(capsys.readouterr().out)["simulated"]


def test_every_simulation_is_known_for_one_and_no_file_is(reference):
    tables = wb.simulate("peaked", sources=9), wb.simulate_banknotes(sources=9), casework.example("jacket").background
    assert all(wb.systems.Textbook(wb.TwoLevelNormal(), table).simulated for table in tables)
    assert not any(wb.load_system(file).simulated for file in reference.glob("saved-*system-v1.json"))
