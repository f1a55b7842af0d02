from .performance import PRIORS as PRIORS
from .performance import Performance as Performance
from .performance import Shares as Shares
from .performance import assess as assess
from .stability import EXPERIMENTS as EXPERIMENTS
from .stability import Study as Study
from .stability import score_sampling as score_sampling
from .stability import simulate_scores as simulate_scores
