import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, server):
    """No test may raise a script error or load anything from elsewhere."""
    with browser.new_context(base_url=server.url) as context:
        page, errors, requests = context.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        yield page
    assert not errors
    assert all(url.startswith(server.url) for url in requests)


def state(page):
    return {name: value for name, [value] in parse_qs(urlsplit(page.url).query).items()}


def test_a_search_by_keyboard_alone(page):
    page.goto("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("Schmerzen in der Brust\n")
    expect(page.get_by_role("status")).to_contain_text("German (detected)")
    assert state(page) == {"q": "Schmerzen in der Brust"}

    alternative = page.locator("#alternatives a").first
    for _ in range(4):  # language, Search, Edit, the first alternative
        page.keyboard.press("Tab")
    expect(alternative).to_be_focused()
    text = alternative.evaluate("link => link.firstChild.data")
    page.keyboard.press("Enter")
    expect(page.locator("#translation")).to_have_text(text)
    assert state(page)["translation"] == text

    expect(page.locator("#hits")).to_be_focused()
    page.keyboard.press("Tab")
    title = page.locator("#hits a").first.inner_text()
    page.keyboard.press("Enter")
    expect(page.locator("#document h2")).to_be_focused()
    expect(page.locator("#document h2")).to_have_text(title)
    page.go_back()
    expect(page.locator("#hits a").first).to_be_focused()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_editing_translating_paging_and_reloading(page):
    page.goto("/?q=Blutdruck&lang=de")
    expect(page.get_by_label("Language of the query")).to_have_value("de")
    page.get_by_label("Translate the results into German").check()
    expect(page.locator("#hits p[lang=de] mark").first).to_contain_text("druck")

    page.get_by_role("button", name="Edit translation").click()
    page.get_by_label("Your translation").fill("llama")
    page.keyboard.press("Enter")
    expect(page.locator("#translation")).to_have_text("llama")
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("status")).to_contain_text("Results 11–20")
    shown = page.locator("#hits").inner_text()
    page.reload()
    expect(page.locator("#hits")).to_have_text(shown, use_inner_text=True)
    page.get_by_role("link", name="Use the automatic translation").click()
    expect(page.locator("#translation")).to_contain_text("pressure")

    page.goto("/?q=Blutdruck&lang=xx")
    expect(page.get_by_role("alert")).to_contain_text("'xx' is not one of")


def test_awkward_text_stays_text_and_is_highlighted_in_place(page):
    page.goto("/?q=zebra&lang=en")
    hit = page.locator("#hits li").first
    expect(hit.locator("h2")).to_have_text("🩺 𝒜 Zebra <b>fever</b>")
    assert {"zebra", "zebras"} <= set(hit.locator("p mark").all_text_contents())
    hit.get_by_role("link").click()
    expect(page.locator("#document .about")).to_have_text("a#2/b?c=%41")

    page.goto("/?q=<b>okapi</b>&lang=de&translation=<i>okapi</i>")
    expect(page.locator("#translation")).to_have_text("<i>okapi</i>")
    page.locator("#hits a").first.click()
    expect(page.locator("#document .text")).to_contain_text("</script> okapi &amp; </p>")
    expect(page.locator("main :is(img, script, b, i)")).to_have_count(0)


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto("/?q=Krebs&lang=de&translation=okapi")
    page.get_by_text("Hypotheses and their features").click()
    expect(page.get_by_role("columnheader", name="LM0")).to_be_attached()
    expect(page.get_by_role("rowheader", name="cancer", exact=True)).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
