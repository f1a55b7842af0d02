import re
from pathlib import Path

import pytest

import workbench as wb

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_examples(page):
    names = {"__name__": "__main__"}
    for source in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S):
        exec(source, names)
    return names


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], (name, anchor)


def test_the_api_examples_run():
    assert run_examples("api.md")["result"].log10_lr > 0


def test_the_added_model_agrees_with_integration():
    from scipy import integrate, stats

    model = run_examples("architecture.md")["Laplace"]().fit(wb.simulate("peaked"))
    between = stats.laplace(model.centre[0], model.sigma / model.rate)

    def density(rows):
        joint = lambda theta: between.pdf(theta) * stats.norm(theta, model.sigma).pdf(rows).prod()  # noqa: E731
        return integrate.quad(joint, -1, 1.5, points=[model.centre[0], 0.2])[0]

    x, y = [0.1, 0.25], [0.3]
    assert 10 ** model.compare(x, y).log10_lr == pytest.approx(density(x + y) / density(x) / density(y))


def test_every_public_name_exists():
    for package in [wb, *(getattr(wb, name) for name in ("data", "models", "validation", "charts", "ui", "voice"))]:
        assert all(hasattr(package, name) for name in package.__all__)
