from .base import Model as Model
from .catalogue import MODELS as MODELS
from .catalogue import model_named as model_named
from .kernel import TwoLevelKernel as TwoLevelKernel
from .normal import TwoLevelNormal as TwoLevelNormal
from .normal import lindley as lindley
from .result import Result as Result
