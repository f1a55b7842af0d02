"""The Scores and Stability pages as their users meet them: in a browser, with no internet."""

import io

import pandas as pd
import pytest

import workbench as wb

HOSTILE = "<img src=x onerror=throw(1)>"


def test_scores_from_the_example_and_from_a_file(visitor, server, tmp_path):
    visitor.open(server.url("scores"))
    assert set(visitor.lines("ece")) == {"fused", "A, as given", "B, as given", "neutral"}
    assert visitor.accessibility_faults() == []

    frame = pd.DataFrame({"same_source": [1, 1, 1, 0, 0, 0], HOSTILE: [10, 100, 0.5, 0.1, 2, 0.01], "other": 1.5})
    frame.to_csv(tmp_path / "lrs.csv", index=False)
    visitor.choose("Scores", "Your own: one labelled file…")
    visitor.upload("Labelled file", tmp_path / "lrs.csv")
    assert "never guessed" in visitor.message()
    visitor.choose("The values are", "likelihood ratios")
    assert f"{HOSTILE}, as given" in visitor.card("figures").inner_text()
    assert visitor.page.locator(".wb-panel img").count() == 0
    saved = pd.read_csv(io.BytesIO(visitor.download("Save the LRs")))
    assert 10 ** saved[f"log10_lr {HOSTILE}, as given"].to_numpy() == pytest.approx(frame[HOSTILE].to_numpy())

    frame.head(3).to_csv(tmp_path / "lrs.csv", index=False)
    visitor.upload("Labelled file", tmp_path / "lrs.csv")
    visitor.choose("The values are", "log10 LRs")
    assert "no different-source" in visitor.message()
    assert visitor.page.locator("[data-card]").count() == 0


def test_stability_follows_its_sliders(visitor, server):
    visitor.open(server.url("stability"))
    assert "set (a): 0.33" in visitor.card("headline").inner_text()
    box = visitor.card("table").bounding_box()
    assert box["y"] + box["height"] <= 768
    assert visitor.accessibility_faults() == []
    visitor.press("Set (c)")
    visitor.nudge("Speakers")
    study = wb.score_sampling(**wb.validation.simulate_scores(same_mean=1), speakers=21)
    shown = visitor.card("headline").locator("[data-median]").get_attribute("data-median")
    assert float(shown) == pytest.approx(study.summary()["median"])
