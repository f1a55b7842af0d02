from . import calibration as calibration
from . import charts as charts
from . import data as data
from . import models as models
from . import reporting as reporting
from . import ui as ui
from . import validation as validation
from . import voice as voice
from .data import Measurements as Measurements
from .data import Scores as Scores
from .data import load_dataset as load_dataset
from .data import read_measurements as read_measurements
from .data import read_sample as read_sample
from .data import read_scores as read_scores
from .data import read_table as read_table
from .data import simulate as simulate
from .errors import InputError as InputError
from .models import Result as Result
from .models import TwoLevelKernel as TwoLevelKernel
from .models import TwoLevelNormal as TwoLevelNormal
from .models import lindley as lindley
from .validation import Performance as Performance
from .validation import assess as assess
from .validation import recommend as recommend
from .validation import score_sampling as score_sampling
from .validation import validate as validate

__version__: str
