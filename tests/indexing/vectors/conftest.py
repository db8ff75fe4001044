"""The vector servers, each as a fixture that gives its address."""

import os

import pytest

from tests.support.vector_servers import chroma_server, postgres_programs, postgres_server


@pytest.fixture(scope="package")
def chroma(tmp_path_factory):
    with chroma_server(tmp_path_factory.mktemp("chroma")) as url:
        yield url


@pytest.fixture(scope="package")
def postgresql():
    if not postgres_programs():
        pytest.skip("set NOTES_APP_TEST_POSTGRES to the bin folder of a PostgreSQL with pgvector")
    with postgres_server() as url:
        yield url


@pytest.fixture
def qdrant(tmp_path):
    return "qdrant://" + (tmp_path / "qdrant").as_uri().removeprefix("file://")


@pytest.fixture
def url(request, monkeypatch):
    # The servers outlive a test, so each test has a profile of its own on them.
    monkeypatch.setenv("NOTES_APP_PROFILE", os.urandom(4).hex())
    return request.getfixturevalue(request.param)
