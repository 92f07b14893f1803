from tests.loop.helpers import ci, stage  # noqa: F401
