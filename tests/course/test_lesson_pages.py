"""The lessons in a browser, with their code hidden."""

import pytest
from lesson_runner import NOTEBOOKS
from playwright.sync_api import expect

import workbench as wb


def opened(visitor, server, name):
    visitor.open(server.url(f"notebooks/{name}"))
    visitor.page.wait_for_selector(".wb-exercise")
    return visitor.page


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_lesson_opens_offline_with_no_code_or_error(server, visitor, path):
    page = opened(visitor, server, path.stem)
    expect(page.locator(".wb-board:not([data-state=ready])")).to_have_count(0, timeout=90_000)
    text = page.locator("body").inner_text()
    assert not any(
        leak in text for leak in ("import workbench", "Traceback", "error when executing", "<!--", "**", "$$")
    )


def test_a_student_works_through_a_lesson(server, visitor):
    page = opened(visitor, server, "03-cliff-edge")
    headline = visitor.card("headline").first
    expect(headline).to_contain_text("Pass")
    visitor.nudge("Gap between the means", times=3)
    expect(headline).to_contain_text("Fail")

    name = "<b>Ann</b>"
    mine = wb.course.exercises_for(3, name)
    page.get_by_label("Your name or student number").fill(name)
    page.get_by_role("button", name="Use my numbers").click()
    expect(page.locator(".wb-whose")).to_contain_text(name)

    number, choice = page.locator(".wb-exercise").nth(2), page.locator(".wb-exercise").last
    expect(number).to_contain_text(mine[2].question)
    expect(number.get_by_text(mine[2].solution)).to_be_hidden()
    slip, why = mine[2].slips[0]
    number.get_by_label("Your answer").fill(f"{slip:.4f}")
    number.get_by_role("button", name="Check").click()
    expect(number.get_by_role("status")).to_contain_text(why)
    number.get_by_label("Your answer").fill(mine[2].key.replace(".", ","))
    expect(number.locator(".wb-feedback")).to_have_text("")
    number.get_by_label("Your answer").press("Enter")
    expect(number.get_by_role("status")).to_contain_text("Right")
    number.get_by_text("Worked solution").click()
    expect(number.get_by_text(mine[2].solution)).to_be_visible()

    choice.get_by_label(mine[-1].key).check()
    choice.get_by_role("button", name="Check").click()
    expect(page.locator(".wb-tally")).to_have_text(f"2 of {len(mine)} right.")
    assert visitor.accessibility_faults() == []

    page.get_by_role("link", name="Lesson 4").click()
    expect(page.locator("h1")).to_contain_text("Similarity and rarity", timeout=90_000)
    visitor.ready()
