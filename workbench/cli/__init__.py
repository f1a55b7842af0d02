"""The ``lr-workbench`` command."""
