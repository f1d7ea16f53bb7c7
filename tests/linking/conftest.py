from tests.later.conftest import analyst_of  # noqa: F401
