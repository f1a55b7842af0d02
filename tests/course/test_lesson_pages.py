"""The lessons in a browser, with their code hidden and in JupyterLab."""

import driving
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


def test_a_student_answers_by_keyboard_in_jupyterlab(visitor, tmp_path):
    settings = {"JUPYTERLAB_WORKSPACES_DIR": str(tmp_path / "workspaces")}
    with driving.serving("lab", str(tmp_path / "course"), env=settings) as lab:
        page = visitor.page
        page.set_viewport_size({"width": 1366, "height": 6000})  # JupyterLab draws only the cells in view
        page.goto(f"{lab.base}lab/tree/03-cliff-edge.ipynb?token={lab.token}")
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Notebook h1").click()
        page.locator(".lm-MenuBar-itemLabel", has_text="Run").click()
        page.locator(".lm-Menu [data-command='runmenu:run-all']").click()
        visitor.ready()

        page.get_by_label("Your name or student number").press_sequentially("maddy\n")  # each letter is a shortcut
        expect(page.locator(".wb-whose")).to_contain_text("for maddy", timeout=20_000)
        number, choice = page.locator(".wb-exercise").first, page.locator(".wb-exercise").last
        number.get_by_label("Your answer").press_sequentially(wb.course.exercises_for(3, "maddy")[0].key + "\n")
        expect(number.locator(".wb-feedback")).to_contain_text("Right", timeout=20_000)
        choice.get_by_role("radio").first.press("ArrowDown")
        expect(choice.get_by_role("radio").nth(1)).to_be_checked()

        page.get_by_role("link", name="Lesson 2").click()
        page.locator(".jp-Notebook h1", has_text="The fallacies").wait_for()
        page.goto("about:blank")
