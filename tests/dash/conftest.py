from tests.read.helpers import inside  # noqa: F401
