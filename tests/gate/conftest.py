from tests.loop.helpers import ci, stage  # noqa: F401
from tests.read.helpers import inside  # noqa: F401
