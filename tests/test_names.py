import pytest

from clir.names import is_url
from clir.translate.names import parse_translator


@pytest.mark.parametrize("scheme", ["http", "HTTPS"])
def test_an_address_is_known_and_loses_its_secrets_in_any_case(scheme):
    address = f"{scheme}://me:secret@host/mt?sourceLang=de&key=secret"
    assert is_url(address) and parse_translator(f"translate/de-en + {address}").is_remote
    assert str(parse_translator(address)) == f"{scheme}://host/mt?sourceLang=de"
    assert not is_url("http-logs") and not parse_translator("").is_remote
    assert "secret" not in repr(parse_translator(address))
