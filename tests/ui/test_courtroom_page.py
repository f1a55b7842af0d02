"""The Courtroom in a browser: the live page, and the file that a lawyer keeps."""

from dataclasses import replace

import numpy as np

import workbench as wb
from workbench import casework, reporting
from workbench.reporting import odds
from workbench.reporting.steps import PRIORS

FITS = "(c) => c.getBoundingClientRect().bottom <= innerHeight && document.documentElement.scrollWidth <= innerWidth"


def heading(page):
    return page.locator(".court h2:visible").inner_text()


def walk(page):
    """Each screen in turn, by the keyboard."""
    for place in range(1, (count := page.locator(".court-screen").count()) + 1):
        assert page.locator(".court-place").inner_text() == f"{place} of {count}"
        yield page.locator(".court-screen:visible")
        page.locator(".court h2:visible").press("ArrowRight")


def test_the_live_page(visitor, server, reference, tmp_path):
    page = visitor.open(server.url("courtroom")).page
    page.keyboard.press("ArrowRight")
    assert heading(page) == "How alike are the two samples?"
    page.get_by_role("combobox", name="Case").press("ArrowLeft")
    assert heading(page) == "Two explanations are compared"
    for screen in walk(page):
        if (sliders := screen.get_by_role("slider")).count():
            title = heading(page)
            sliders.first.press("ArrowRight")
            assert heading(page) == title
            assert sliders.first.input_value() != "0"
        assert page.locator(".court").evaluate(FITS), heading(page)
    assert "Hypothetical" in page.locator(".court-screen:visible").inner_text()
    assert visitor.accessibility_faults() == []
    assert b"What if this glass were common?" in visitor.download("Save these steps")

    visitor.choose("Case", "A saved case…")
    visitor.upload("Saved case", reference / "saved-case-v1.json")
    assert "R v Øster <b>#1</b>" in visitor.card("steps").inner_text()
    (tmp_path / "cut.json").write_bytes((reference / "saved-case-v1.json").read_bytes()[:900])
    visitor.upload("Saved case", tmp_path / "cut.json")
    assert "damaged" in visitor.message()
    assert page.locator(".court").count() == 0


def test_the_file_works_alone_and_agrees_with_python(visitor, tmp_path):
    long = "the fragments found on the jacket of the accused and the glass taken from the shop in Mill Lane came from"
    wording = casework.Wording(prosecution=f"{long} one window", defence=f"{long} two different windows")
    known = wb.assess(same_source=[-1, 2, 3], different_source=[-3, -2, 0.5])
    finding = reporting.Finding(wording=wording, log10_lr=np.log10(309), performance=known)
    finding = replace(
        finding,
        likeness=reporting.likeness_exhibit(same_source=[1, 2], different_source=[0, 1], case=1, source="window"),
        what_ifs=(reporting.WhatIf("What if?", (reporting.Answer("Otherwise", -1),)),),
    )
    (path := tmp_path / "steps.html").write_bytes(reporting.courtroom_html(finding))
    requests = []
    visitor.page.on("request", lambda request: requests.append(request.url))
    page = visitor.open(path.as_uri(), board=False).page
    for screen in walk(page):
        if heading(page).startswith("Where you end"):
            assert "not chosen" in screen.inner_text()
            assert screen.locator(".court-mark:visible").count() == 0
            for prior in PRIORS:
                screen.get_by_role("slider").press("ArrowRight")
                after = prior + np.log10(300)
                said = screen.locator(".court-answer").inner_text()
                assert f"of {odds.odds(prior)} become {odds.odds(after)}." in said
                assert said.endswith(f"{odds.percent(after)}.")
                assert screen.locator(".court-mark:visible").count() == 1
        assert page.locator(".court").evaluate(FITS), heading(page)
        assert visitor.accessibility_faults() == [], heading(page)
    assert requests == [path.as_uri()]
