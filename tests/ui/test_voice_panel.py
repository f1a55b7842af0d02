"""The Voice panel and its charts, without a browser."""

import numpy as np
import pytest
from talking import talk, upload

from workbench import InputError, voice
from workbench.charts import Line
from workbench.charts import voice as figures
from workbench.data import Upload
from workbench.ui import Voice


def settled(panel, **values):
    panel.set(**values)
    panel.wait()
    return panel.board.frame.get("message")


def text(panel, card):
    return str(panel.board.cards[card].content)


def lines(plot):
    return {mark.name: (mark.x, mark.y) for mark in plot.marks if isinstance(mark, Line) and mark.name}


@pytest.fixture(scope="module")
def example():
    return voice.simulated_example()


def test_starting_settings_and_a_moved_e(example):
    panel = Voice(["headline", "evidence"], ["evidence"], truth="different", smoothing=2, pieces=8, evidence=0.3)
    assert settled(panel) is None
    assert list(panel.board.cards) == ["headline", "evidence"]
    scores, e = example.different_speaker, panel.result.evidence
    assert e == pytest.approx(0.3, abs=0.02)
    assert panel.result.log10_lr == voice.interpret(scores, smoothing=2, control_pieces=8, evidence=e).log10_lr
    assert "Hypothetical LR" in text(panel, "headline")
    with pytest.raises(InputError, match="hypothetical"):
        panel.finding()

    panel.measured()
    finding = panel.finding()
    assert finding.log10_lr == voice.interpret(scores, smoothing=2, control_pieces=8).log10_lr < 0
    assert finding.known_source
    assert finding.simulated
    assert finding.performance.cllr == example.mock.evaluate(smoothing=2, control_pieces=8).cllr
    assert any("8 of the 12" in caution for caution in finding.cautions)
    with pytest.raises(InputError, match="no control 'sigma'"):
        Voice(sigma=1)


def test_the_charts_show_the_numbers(example):
    result, performance = voice.interpret(example.same_speaker, evidence=0.2), example.mock.evaluate()
    drawn = lines(figures.evidence_densities(result))
    heights = [np.interp(0.2, *drawn[f"{kind}-source density"]) for kind in ("within", "between")]
    assert np.log10(heights[0] / heights[1]) == pytest.approx(result.raw_log10_lr, abs=0.01)
    for x, y in lines(figures.lr_densities(performance, (-3, 3))).values():
        assert np.trapezoid(y, x) == pytest.approx(1, abs=0.01)
    x, y = lines(figures.lr_cumulative(performance, (-3, 3)))["same source"]
    assert y == pytest.approx([np.mean(performance.same_source < at) for at in x])


def test_the_spectrogram_is_darkest_at_a_tone():
    tone = voice.Recording("tone", np.sin(2 * np.pi * 1000 * np.arange(16000) / 8000) * (np.arange(16000) > 8000))
    darkest = figures.spectrogram(voice.spectrogram(tone)).marks[-1]
    assert np.r_[darkest.y, darkest.y2] == pytest.approx(1, abs=0.2)
    assert (darkest.x.min(), darkest.x2.max()) == pytest.approx((1, 2), abs=0.05)


@pytest.fixture
def own_case():
    panel = Voice(data="upload")
    files = {
        "trace": [upload(talk(0, 9, 4), name="trace.wav")],
        "reference": [upload(talk(0, 0, 4), name="r.wav")],
        "control": [upload(talk(0, 1, 12), name="c.wav")],
        "population": [upload(talk(speaker), name=f"{speaker}-0.wav") for speaker in range(1, 15)],
    }
    for name, chosen in files.items():
        panel.controls[name].load(*chosen)
    assert settled(panel) is None
    return panel


def test_own_recordings(own_case):
    panel = own_case
    assert panel.values["seconds"] == 2  # the most that C allows
    assert panel.result.log10_lr > 0
    assert not panel.finding().reportable  # there were no mock cases
    sent = panel.recordings.player.frame["serial"]
    for change in {"smoothing": 3}, {"seconds": 1}, {"features": "lpcc"}, {"method": "direct"}:
        before = panel.result.raw_log10_lr
        assert settled(panel, **change) is None
        assert panel.result.raw_log10_lr != before
    assert panel.recordings.player.frame["serial"] == sent
    settled(panel, listen="control 0")
    assert "c.wav" in str(panel.recordings.player.cards["player"].content)
    assert "two or more sittings" in settled(panel, view="mismatch")


def test_a_list_of_speakers_gives_mock_cases(own_case):
    picker = own_case.controls["population"]
    later = [upload(talk(speaker, 1, 15), name=f"{speaker}-1.wav") for speaker in (1, 2, 3)]
    files = [*picker.files(), *later]
    rows = [f"{file.name},{file.name[:-4].replace('-', ',')}" for file in files]
    picker.load(Upload("p.csv", "\n".join(["file,source,session", *rows]).encode()), *files)
    assert settled(own_case) is None
    assert len(own_case.performance.same_source) > 3
    assert own_case.finding().reportable
    picker.load(Upload("p.csv", "\n".join(["file,source,session", *rows[1:]]).encode()), *files)
    assert "does not list '1-0.wav'" in settled(own_case)


def test_unlike_noise_shows_the_conditions_and_no_lr(own_case):
    own_case.controls["reference"].load(upload(voice.CHANNELS["noise"].on_samples(talk(0, 0, 4), 0), name="r.wav"))
    settled(own_case)
    assert list(own_case.board.cards) == ["refusal", "conditions"]
    assert "R against P: the signal-to-noise ratio differs" in text(own_case, "refusal")
    own_case.door.enter()
    assert own_case.door.courtroom is None


def test_the_mismatch_view(monkeypatch):
    speech = voice.simulated_speech()
    speech = speech.of_sources(list(speech.speakers)[:20])
    monkeypatch.setattr(voice, "simulated_speech", lambda: speech)
    panel = Voice(view="mismatch", channel="noise")
    assert settled(panel) is None
    assert "100% of these cases gave no LR" in panel.board.cards["safeguarded"].content.caption
    settled(panel, degraded="trace and C")
    assert " 0% of these cases gave no LR" in panel.board.cards["safeguarded"].content.caption


def test_rose_s_comparison_on_a_praat_table():
    table = voice.simulated_tokens()[["speaker", "session", "segment", "F1", "F2", "F3"]].astype(str)
    table = table.rename(columns={"speaker": "who", "segment": "vowel"}).replace({"oo": "<b>oo"})
    table.iloc[5, 3] = "--undefined--"
    file = Upload("formants.txt", table.to_csv(sep="\t", index=False).encode())
    panel = Voice(view="rose", tokens="upload")
    panel.controls["table"].load(file)
    assert "Speaker column" in settled(panel)
    assert "--undefined--" in settled(panel, speaker="who")
    assert settled(panel, answers={"missing": "drop"}) is None
    study = voice.rose_study(voice.read_tokens(file, speaker="who", missing="drop"))
    assert f'data-eer="{study.performances["multivariate", "combined"].eer}"' in text(panel, "headline")
    assert "&lt;b&gt;oo" in text(panel, "table")
    settled(panel, plotted=["sh"])
    assert [card for card in panel.board.cards if card.startswith("segment")] == ["segment-3"]
    assert "at least one feature" in settled(panel, columns=[])
