"""One case: its data and wording, its LR, how far that can be trusted, and the file that holds it all."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
