import gc
import os

import hypothesis
import pytest

pytest_plugins = [
    "tests.support.models",
    "tests.support.site",
    "tests.support.browser",
    "tests.support.processes",
]

# A run holds millions of objects, through which Python would look for cycles far too often.
gc.set_threshold(50_000)

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow, hypothesis.HealthCheck.function_scoped_fixture],
)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, a missing browser, service or model is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # The slowest files start first, so that no worker is left alone with one at the end.
    items.sort(key=lambda item: item.path.parent.name not in {"site", "backup", "later"})
    for item in items:
        if item.get_closest_marker("django_db") or {"db", "transactional_db", "live_server"} & {
            *item.fixturenames
        }:
            item.add_marker("database")


def pytest_make_parametrize_id(val, argname):
    """Bytes may hold a timestamp, as gzip's do, and every xdist worker must collect the same ids."""
    return argname if isinstance(val, bytes) else None
