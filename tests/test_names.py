import pytest

from clir.names import is_remote, is_url, without_secrets


@pytest.mark.parametrize("scheme", ["http", "HTTPS"])
def test_an_address_is_known_and_loses_its_secrets_in_any_case(scheme):
    address = f"{scheme}://me:secret@host/mt?sourceLang=de&key=secret"
    assert is_url(address) and is_remote(f"translate/de-en + {address}")
    assert without_secrets(address) == f"{scheme}://host/mt?sourceLang=de"
    assert not is_url("http-logs") and not is_remote("")
