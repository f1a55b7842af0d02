"""The Model selection page as its users meet it: in a browser, with no internet."""

import io

import pandas as pd
import pypdf
import pytest

import workbench as wb

HOSTILE = '<img src=x onerror="throw 1">'


def cllr(visitor):
    return float(visitor.card("headline").locator("[data-cllr]").get_attribute("data-cllr"))


def test_the_opening_view_ranks_models_and_a_pair_can_be_clicked(visitor, server):
    visitor.open(server.url("model-selection"))
    assert "Simulated data" in visitor.card("headline").inner_text()
    assert {"recommended", "normal", "kernel"} < set(visitor.lines("ece"))
    box = visitor.card("leaderboard").bounding_box()
    assert box["y"] + box["height"] <= 768
    link = visitor.card("misleading").locator("td button").first
    control, recovered = link.inner_text().split(" with ")
    with visitor.changing():
        link.click()
    assert f"'{control}' with '{recovered}'" in visitor.card("measurements").inner_text()
    assert visitor.accessibility_faults() == []


def test_an_upload_is_checked_tuned_and_exported(visitor, server, tmp_path):
    frame = wb.simulate("glass", sources=40, replicates=4).select(["K", "Rb"]).to_frame()
    frame.rename(columns={"source": "window", "K": HOSTILE}).to_csv(tmp_path / "glass.csv", index=False)
    table = wb.read_measurements(tmp_path / "glass.csv", "window")
    visitor.open(server.url("model-selection", "view=tune"))
    visitor.choose("Data", "Your own file…")
    visitor.upload("Data file", tmp_path / "glass.csv")
    assert HOSTILE in visitor.card("preview").inner_text()
    assert visitor.card("graph").count() == 1
    assert visitor.page.locator(".wb-panel img").count() == 0
    assert visitor.accessibility_faults() == []

    visitor.press("Tune live")
    for label in "λ, ", "m, ", "n, ":
        curves = visitor.lines("ece")
        visitor.nudge(label)
        model, sizes = wb.TwoLevelKernel(visitor.reading("λ, ")), {k: int(visitor.reading(f"{k}, ")) for k in "mn"}
        expected = wb.validate(table, {"kernel": model}, **sizes)
        assert cllr(visitor) == pytest.approx(expected.table["cllr"].iloc[0])
        assert visitor.lines("ece")["observed"] != curves["observed"]
    assert "?" not in visitor.page.url

    lrs = pd.read_csv(io.BytesIO(visitor.download("Save LRs")))
    assert lrs.iloc[:, -1].to_numpy() == pytest.approx(expected.trials["kernel"].log10_lr)
    assert b"glass.csv" in visitor.download("Save Python")
    assert "glass.csv" in pypdf.PdfReader(io.BytesIO(visitor.download("Save report"))).pages[0].extract_text()

    (tmp_path / "empty.csv").write_text("")
    visitor.upload("Data file", tmp_path / "empty.csv")
    assert "empty.csv" in visitor.message()
    assert visitor.page.locator("[data-card]").count() == 0
