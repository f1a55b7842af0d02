"""``python -m workbench`` is the ``lr-workbench`` command."""

from workbench.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
