import pytest

from clir.errors import InputError, ServiceError
from clir.experiment.build import run_recipe
from clir.formats.documents import read_documents
from clir.formats.parallel import read_parallel
from tests.neural.hosts import Opus

PAIRS = [("das Haus", "the house"), ("das Fieber", "the fever"), ("ein Fieber", "a fever")]


@pytest.fixture
def opus(serving, tmp_path, monkeypatch):
    host = Opus()
    host.path = host.add("EMEA", "v3", PAIRS)
    host.add("EMEA", "v2", PAIRS[:1], latest=False)
    with serving(host) as server:
        host.url, host.asked, host.cache = server.url, server.asked, tmp_path / "cache"
        monkeypatch.setenv("CLIR_OPUS_API", f"{server.url}/opusapi/")
        monkeypatch.setenv("CLIR_CACHE", str(host.cache))
        yield host


def test_a_corpus_is_downloaded_once_for_both_directions(opus):
    assert list(read_parallel("opus:EMEA", "de", "en")) == PAIRS
    assert list(read_parallel("opus:EMEA", "en", "de")) == [pair[::-1] for pair in PAIRS]
    assert len(opus.asked) == 2
    assert list(read_parallel("opus:EMEA/v2", "de", "en")) == PAIRS[:1]


@pytest.mark.parametrize("fault", ["cut", "page", "status"])
def test_a_failed_download_leaves_nothing_and_can_be_repeated(opus, fault):
    _, body = whole = opus.files[opus.path]
    opus.files[opus.path] = {
        "cut": (200, body[:100], len(body)),
        "page": (200, b"<html>Please log in</html>"),
        "status": (503, b""),
    }[fault]
    with pytest.raises(ServiceError) as error:
        list(read_parallel("opus:EMEA", "de", "en"))
    assert "\n" not in str(error.value)
    assert not [file for file in opus.cache.rglob("*") if file.is_file()]
    opus.files[opus.path] = whole
    assert list(read_parallel("opus:EMEA", "de", "en")) == PAIRS


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("opus:emea", "de", "case-sensitive"),
        ("opus:EMEA", "cs", "no such corpus for cs-en"),
        ("opus:EMEA/../x", "de", "name a corpus as"),
        ("opus:", "de", "name a corpus as"),
        ("opus:EMEA", "", "codes of both languages"),
    ],
)
def test_a_wrong_name_is_explained(opus, name, source, message):
    with pytest.raises(InputError, match=message):
        list(read_parallel(name, source, "en"))


def test_an_api_that_answers_with_a_page(opus, monkeypatch):
    opus.files["/moved"] = 200, b"<html></html>"
    monkeypatch.setenv("CLIR_OPUS_API", f"{opus.url}/moved")
    with pytest.raises(ServiceError, match="not a list of corpora"):
        list(read_parallel("opus:EMEA", "de", "en"))


def test_a_corpus_is_not_a_collection():
    with pytest.raises(InputError, match="only as parallel text"):
        list(read_documents("opus:EMEA"))


def test_a_recipe_is_current_without_asking_again(opus, tmp_path):
    recipe = tmp_path / "de-en.toml"
    head = 'kind = "translator"\nsource = "de"\ntarget = "en"\n'
    recipe.write_text(f'{head}parallel = "opus:EMEA/v3"')
    manifest = tmp_path / "de-en/manifest.json"
    run_recipe(recipe)
    built = manifest.stat().st_mtime_ns, manifest.read_text()
    run_recipe(recipe)
    assert (manifest.stat().st_mtime_ns, len(opus.asked)) == (built[0], 2)
    recipe.write_text(f'{head}parallel = "opus:EMEA/v2"')
    run_recipe(recipe)
    assert manifest.read_text() != built[1]
