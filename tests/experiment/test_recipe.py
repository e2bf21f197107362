import pytest

from clir.errors import InputError
from clir.experiment.build import run_recipe
from clir.recipes.index import IndexRecipe
from clir.recipes.sections import load_recipe


@pytest.fixture
def recipe(tmp_path):
    (tmp_path / "index").mkdir()
    (tmp_path / "docs.tsv").write_text("d1\tkidney stones\n")
    return tmp_path / "index" / "mine.toml"


def test_paths_are_relative_to_the_recipe_as_windows_saves_it(recipe, tmp_path):
    recipe.write_bytes(b'\xef\xbb\xbfkind = "index"\r\ndocuments = "../docs.tsv"\r\n')
    assert load_recipe(recipe, IndexRecipe).documents == [tmp_path / "docs.tsv"]


def test_a_relative_variable_is_relative_to_the_shell(recipe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLIR_DATA", ".")
    recipe.write_text('kind = "index"\ndocuments = ["${CLIR_DATA}/docs.tsv"]')
    assert load_recipe(recipe, IndexRecipe).documents == [tmp_path / "docs.tsv"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('kind = "index"', "documents: this key is required"),
        ('kind = "index"\ndocument = "../docs.tsv"', "document: unknown key"),
        ('kind = "index"\ndocuments = ["../docs.tsv", "x"]', "documents[2]: no such file"),
        ('kind = "index"\ndocuments = 3', "documents: expected a path in quotes, not 3"),
        ('kind = "index"\ndocuments = []', "documents: "),
        ('kind = "index"\ndocuments = ""', "documents: the path is empty"),
        ('kind = "index"\ndocuments = "${CLIR_DATA}/x"', "documents: CLIR_DATA is not set"),
        ('kind = "index"\ndocuments = docs.tsv', "line 2"),
        ('documents = "../docs.tsv"', "begin the recipe with kind"),
        ("kind = " + "[" * 5000, "not valid TOML"),
    ],
)
def test_a_fault_is_one_line_with_file_and_key(recipe, monkeypatch, text, message):
    monkeypatch.delenv("CLIR_DATA", raising=False)
    recipe.write_text(text)
    with pytest.raises(InputError) as error:
        run_recipe(recipe)
    assert str(error.value).startswith(f"{recipe}: ")
    assert message in str(error.value)
    assert "\n" not in str(error.value)
    assert not recipe.with_suffix("").exists()


def test_another_kind_of_recipe_is_named_as_such(recipe):
    recipe.write_text('kind = "translator"\nsource = "de"')
    with pytest.raises(InputError, match="kind: input should be 'index', not 'translator'"):
        load_recipe(recipe, IndexRecipe)


def test_a_recipe_does_not_undo_an_append(clir, tmp_path):
    (tmp_path / "old.tsv").write_text("1\tflu\n")
    (tmp_path / "new.tsv").write_text("2\tmumps\n")
    (tmp_path / "mine.toml").write_text('kind = "index"\ndocuments = "old.tsv"\n')
    clir("run", "mine.toml", cwd=tmp_path)
    clir("index", "new.tsv", "--out", "mine", "--append", cwd=tmp_path)
    assert "would undo" in clir("run", "mine.toml", cwd=tmp_path, fails=True).stderr
    assert clir("search", "--index", "mine", "mumps", cwd=tmp_path).stdout.startswith("1\t2\t")
