"""The Voice page as its users meet it: in a browser, with no internet."""

import pytest
import soundfile
from talking import talk

from workbench import voice

HOSTILE = "<img src=x onerror=alert(1)>"


def shown(visitor):
    return float(visitor.card("headline").locator("[data-log10-lr]").get_attribute("data-log10-lr"))


def test_the_opening_case_its_sliders_and_the_courtroom(visitor, server):
    scores = voice.simulated_example().same_speaker
    visitor.open(server.url("voice"))
    assert shown(visitor) == pytest.approx(voice.interpret(scores).log10_lr)
    box = visitor.card("evidence").bounding_box()
    assert box["y"] + box["height"] <= 768
    assert "Clean read speech flatters" in visitor.card("shares").inner_text()
    assert visitor.accessibility_faults() == []

    curves = visitor.lines("tippett")
    visitor.nudge("Kernel", times=3)
    visitor.nudge("C, pieces", "ArrowLeft", times=2)
    expected = voice.interpret(scores, smoothing=visitor.reading("Kernel"), control_pieces=10).log10_lr
    assert shown(visitor) == pytest.approx(expected)
    assert visitor.lines("tippett") != curves
    visitor.page.wait_for_timeout(400)
    visitor.open(visitor.page.url)
    visitor.page.get_by_text("10 × 2.0 s").wait_for()
    assert shown(visitor) == pytest.approx(expected)

    door = visitor.page.get_by_role("button", name="Explain it in the Courtroom")
    visitor.nudge("E, the", "ArrowLeft")
    assert "Hypothetical LR" in visitor.card("headline").inner_text()
    door.click()
    visitor.page.get_by_text("E has been moved").wait_for()
    visitor.press("Back to the measured E")
    assert "Hypothetical" not in visitor.card("headline").inner_text()
    door.click()
    visitor.card("steps").wait_for()
    assert "suspect is the speaker in the questioned recording" in visitor.card("steps").inner_text()


def test_uploaded_recordings_are_heard_seen_and_compared(visitor, server, tmp_path):
    def saved(name, *how):
        soundfile.write(tmp_path / name, talk(*how), 8000)
        return tmp_path / name

    trace, reference, control = saved(f"{HOSTILE}.wav", 0, 9, 2), saved("r.flac", 0, 0, 4), saved("c.wav", 0, 1, 14)
    population = [saved(f"p{speaker}.wav", speaker) for speaker in range(1, 13)]
    visitor.open(server.url("voice"))
    visitor.choose("Speech", "Your own recordings…")
    visitor.upload("Trace: the questioned recording", trace)
    assert HOSTILE in visitor.card("player").inner_text()
    assert visitor.card("player").locator("img").count() == visitor.card("headline").count() == 0
    visitor.page.wait_for_function("document.querySelector('audio').duration == 2")
    assert visitor.card("spectrogram").count() == 1
    visitor.upload("R: the suspect, recorded like P", reference)
    visitor.upload("C: the suspect, recorded like the trace", control)
    visitor.upload("P: other speakers", *population)
    scores = voice.score_case(trace=trace, reference=reference, control=control, population=population)
    visitor.card("conditions").wait_for()
    assert shown(visitor) == pytest.approx(voice.interpret(scores).log10_lr)
    assert visitor.accessibility_faults() == []
    assert "?" not in visitor.page.url

    (damaged := tmp_path / "damaged.wav").write_bytes(b"RIFF and nothing else")
    visitor.upload("R: the suspect, recorded like P", damaged)
    assert "'damaged.wav' is damaged" in visitor.message()
    assert visitor.card("headline").count() == 0


def test_rose_s_comparison_from_a_link(visitor, server):
    visitor.open(server.url("voice", "view=rose&tokens=japanese-vowels"))
    visitor.card("errors").wait_for()
    visitor.settle()
    assert "Kudo" in visitor.card("headline").inner_text()
    assert len(visitor.lines("tippett")) == 4
    assert visitor.accessibility_faults() == []
