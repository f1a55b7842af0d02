"""The Case page in a browser, with no internet."""

import io

from pypdf import PdfReader

import workbench as wb
from workbench import casework
from workbench.data import Upload

HOSTILE = '<script>alert(1)</script><img src=x> #1 $2 "стекло"'


def test_from_three_tables_to_the_courtroom_and_back(visitor, server, tmp_path):
    frame = wb.simulate("normal", sources=41, replicates=4).to_frame()
    frame[4:].to_csv(tmp_path / "background.csv", index=False)
    frame[:2].to_csv(tmp_path / "control.csv", index=False)
    page = visitor.open(server.url("case")).page
    assert "Simulated data" in visitor.card("headline").inner_text()
    assert visitor.accessibility_faults() == []

    visitor.choose("Case", "Your own tables…")
    assert visitor.card("headline").count() == 0
    visitor.upload("Background file", tmp_path / "background.csv")
    visitor.upload("Control sample", tmp_path / "control.csv")
    paste = """(field, text) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", text);
        field.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }"""
    with visitor.changing():
        page.get_by_label("Recovered sample: paste cells").evaluate(paste, frame[2:4].to_csv(index=False, sep="\t"))
    with visitor.changing():
        page.get_by_label("Prosecution:").fill(HOSTILE)
        page.keyboard.press("Tab")
    shown = float(page.locator("[data-log10-lr]").get_attribute("data-log10-lr"))
    system = wb.recommend(wb.Measurements.from_frame(frame[4:]), 2, 2)
    assert abs(shown - system.compare(frame[:2], frame[2:4]).log10_lr) < 1e-6
    assert HOSTILE in visitor.card("headline").inner_text()
    assert visitor.accessibility_faults() == []

    saved = casework.open_case(Upload("case.json", visitor.download("Save the case")))
    assert (saved.result["log10_lr"], saved.case.wording.prosecution) == (shown, HOSTILE)
    assert "Evaluation of the findings" in PdfReader(io.BytesIO(visitor.download("PDF report"))).pages[0].extract_text()

    page.get_by_role("button", name="Explain it in the Courtroom").press("Enter")
    assert HOSTILE in visitor.card("steps").inner_text()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    assert float(page.locator(".court-result:visible").get_attribute("data-log10-lr")) == shown
    assert page.locator(".court :is(script, img)").count() == 0
    page.get_by_role("button", name="Leave the Courtroom").press("Enter")
    assert HOSTILE in visitor.card("headline").inner_text()
    visitor.settle()

    (tmp_path / "control.csv").write_text("weight\n1\n")
    visitor.upload("Control sample", tmp_path / "control.csv")
    assert "no column 'measurement'" in visitor.message()
    assert visitor.card("headline").count() == 0
