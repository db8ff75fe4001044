"""`--quick` runs only the tests that need no model, window or child process. No test has to be marked for that."""

import os
import sys

import pytest

SLOW_FIXTURES = {"english_model", "screen", "desk"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out what needs a model, a window or a child process")


def pytest_configure(config):
    if config.getoption("quick"):
        sys.addaudithook(_skip_what_starts_a_child)


def pytest_ignore_collect(collection_path, config):
    # Those tests make models of their own.
    return (config.getoption("quick") and collection_path.name == "test_conversion.py") or None


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if SLOW_FIXTURES & set(item.fixturenames)])
        items[:] = [item for item in items if not SLOW_FIXTURES & set(item.fixturenames)]


def _skip_what_starts_a_child(event, _arguments):
    if event == "subprocess.Popen" and "PYTEST_CURRENT_TEST" in os.environ:
        pytest.skip("starts a child process")
