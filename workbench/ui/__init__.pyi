from . import controls as controls
from . import markup as markup
from .board import Card as Card
from .explorer.panel import Explorer as Explorer
from .panel import Panel as Panel
