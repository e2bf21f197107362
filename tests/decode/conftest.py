import pytest

from clir.translate.open import open_decoder
from tests.decode.toy import GERMAN


@pytest.fixture(scope="session")
def german_ini(tmp_path_factory):
    return GERMAN.write(tmp_path_factory.mktemp("german"))


@pytest.fixture(scope="session")
def german(german_ini):
    return open_decoder(german_ini)


@pytest.fixture(scope="session")
def regression(data):
    return data / "formats" / "moses" / "regression"
