from .measurements import Measurements as Measurements
from .samples import Sample as Sample
from .samples import as_sample as as_sample
from .simulated import POPULATIONS as POPULATIONS
from .simulated import simulate as simulate
