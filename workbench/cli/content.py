"""Where the shipped notebooks and the page template are."""

import os
import shutil
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def put_on_path(variable: str, folder: str) -> None:
    """Have Jupyter look in one of the folders beside this file first."""
    os.environ[variable] = os.pathsep.join(filter(None, [str(_PACKAGE / "cli" / folder), os.environ.get(variable)]))


def copy_notebooks(kind: str, target: Path) -> list[Path]:
    """Copy the "dashboards" or the "notebooks" to a folder, leaving any file already there. Returns the new files."""
    packaged = _PACKAGE / "content" / kind  # in a wheel; a checkout keeps them at its top level
    source = packaged if packaged.is_dir() else _PACKAGE.parent / kind
    target.mkdir(parents=True, exist_ok=True)
    new = [path for path in sorted(source.glob("*.ipynb")) if not (target / path.name).exists()]
    return [Path(shutil.copyfile(path, target / path.name)) for path in new]
