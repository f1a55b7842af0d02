"""The Voice page as its users meet it: in a browser, with no internet."""

import pytest
import soundfile
from talking import talk

from workbench import voice
from workbench.casework import evaluate
from workbench.voice.cases import PrcScores

HOSTILE = "<img src=x onerror=alert(1)>"


def shown(visitor):
    return float(visitor.card("headline").locator("[data-log10-lr]").get_attribute("data-log10-lr"))


def test_the_opening_case_its_sliders_and_the_courtroom(visitor, server):
    scores, _, mock = voice.simulated_example()

    def expected_with(smoothing=1.0, control_pieces=None):
        bounds = PrcScores(scores, mock).case(smoothing, control_pieces).system.bounds
        own = voice.interpret(scores, smoothing=smoothing, control_pieces=control_pieces)
        return pytest.approx(min(own.log10_lr, bounds.upper))

    visitor.open(server.url("voice"))
    assert shown(visitor) == expected_with()
    door = visitor.page.get_by_role("button", name="Explain it in the Courtroom")
    for box in visitor.card("evidence").bounding_box(), door.bounding_box():
        assert box["y"] + box["height"] <= 768
    assert "Clean read speech flatters" in visitor.card("shares").inner_text()
    assert visitor.accessibility_faults() == []

    curves = visitor.lines("tippett")
    visitor.nudge("Kernel", times=3)
    visitor.nudge("C, pieces", "ArrowLeft", times=2)
    expected = expected_with(smoothing=visitor.reading("Kernel"), control_pieces=10)
    assert shown(visitor) == expected
    assert visitor.lines("tippett") != curves
    visitor.open(visitor.address())
    visitor.page.get_by_text("10 × 2.0 s").wait_for()
    assert shown(visitor) == expected

    visitor.nudge("E, the", "ArrowLeft")
    assert "Hypothetical LR" in visitor.card("headline").inner_text()
    door.click()
    visitor.page.get_by_text("E has been moved").wait_for()
    visitor.press("Back to the measured E")
    assert "Hypothetical" not in visitor.card("headline").inner_text()
    door.click()
    visitor.card("steps").wait_for()
    assert "came from some other speaker" in visitor.card("steps").inner_text()


def test_uploaded_recordings_are_heard_seen_and_compared(visitor, server, tmp_path):
    def saved(name, *how):
        soundfile.write(tmp_path / name, talk(*how), 8000)
        return tmp_path / name

    trace, reference = saved(f"{HOSTILE}.wav", 0, 9, 2), saved("r.flac", 0, 0, 4)
    others = {(n, session): saved(f"p{n}-{session}.wav", n, session) for n in range(1, 13) for session in (0, 1)}
    rows = [f"{file.name},{speaker},{session}" for (speaker, session), file in others.items()]
    (listed := tmp_path / "p.csv").write_text("\n".join(["file,source,session", *rows]))
    visitor.open(server.url("voice"))
    visitor.choose("Speech", "Your own recordings…")
    visitor.upload("Trace: the questioned recording", trace)
    assert HOSTILE in visitor.card("player").inner_text()
    assert visitor.card("player").locator("img").count() == visitor.card("headline").count() == 0
    visitor.page.wait_for_function("document.querySelector('audio').duration == 2")
    assert visitor.card("spectrogram").count() == 1
    visitor.upload("R: the suspect", reference)
    visitor.upload("P: other speakers", listed)
    visitor.upload("P: other speakers", *others.values())  # a second pick adds to the first
    case = voice.build_case(trace=trace, reference=reference, population=voice.read_recordings(listed))
    expected = pytest.approx(evaluate(case).result.log10_lr)
    visitor.card("conditions").wait_for()
    assert shown(visitor) == expected
    assert visitor.accessibility_faults() == []
    assert "data=" not in visitor.page.url

    visitor.page.reload()
    visitor.card("conditions").wait_for()
    assert shown(visitor.settle()) == expected

    (damaged := tmp_path / "damaged.wav").write_bytes(b"RIFF and nothing else")
    visitor.upload("R: the suspect", damaged)
    assert "'damaged.wav' is damaged" in visitor.message()
    assert visitor.card("headline").count() == 0


def test_rose_s_comparison_from_a_link(visitor, server):
    visitor.open(server.url("voice", "view=rose&tokens=japanese-vowels"))
    visitor.card("errors").wait_for()
    visitor.settle()
    assert "Kudo" in visitor.card("headline").inner_text()
    assert len(visitor.lines("tippett")) == 4
    assert visitor.accessibility_faults() == []
