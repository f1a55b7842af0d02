from .performance import PRIORS as PRIORS
from .performance import Performance as Performance
from .performance import Shares as Shares
from .performance import assess as assess
