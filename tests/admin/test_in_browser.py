import re

import pytest
from playwright.sync_api import expect

from kb.models import Alias, Reading

pytestmark = pytest.mark.browser

DROP = """(text) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "minutes.txt"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_time_travel_on_both_clocks(tab, pages, base, tell):
    charter = tell(base, "charter", "Ines", valid_from="2023-01").action
    tell(base, "handover", "Omar", date="2024-07-08", valid_from="2024-07-05")
    tab.goto(pages.url("entity", Alias.objects.get(name="Project Reed").id))

    def expect_leads(*names):
        expect(tab.locator(".timeline .bar text:not(.ending)")).to_have_text(list(names))
        expect(tab.locator(".graph a text")).to_have_text(list(reversed(names)))

    def ask(label, text):
        tab.get_by_label(label).fill(text)
        with tab.expect_navigation():
            tab.keyboard.press("Enter")

    expect_leads("Ines", "Omar")
    ask("True on", "2025")
    expect_leads("Omar")
    ask("As we knew it on", charter.at.isoformat())
    expect_leads("Ines")
    past = tab.url
    assert "at=2025&as_of=" in past

    tab.locator(".timeline a:has(.bar)").press("Enter")
    expect(tab.locator(".headline")).to_contain_text("From January 2023 onwards")
    expect(tab.locator(".excerpt mark")).to_have_text("Ines is in charge.")
    expect(tab.get_by_role("link", name="Reject")).to_have_count(0)

    tab.goto(past)
    tab.get_by_role("link", name="Step forward").click()
    expect_leads("Omar")
    tab.go_back()
    expect_leads("Ines")

    tab.keyboard.press("/")
    tab.keyboard.type("Ines.\n")
    expect(tab).to_have_url(re.compile(r"/search/\?q=Ines\.$"))


def test_a_fact_is_previewed_as_it_is_typed(tab, pages, base, tell):
    tell(base, "charter", "Ines", valid_from="2023-01")
    tab.goto(pages.url("add_fact", Alias.objects.get(name="Project Reed").id))
    tab.get_by_label("What do you want to say?").select_option("<advises")
    tab.get_by_label("Who, what").fill("Ines")
    expect(tab.locator("#names option")).to_have_attribute("value", "Ines")
    expect(tab.locator(".change.added")).to_contain_text("Ines advises Project Reed")


def test_a_dropped_file_is_followed_as_it_is_read_and_replaces_nothing_unasked(tab, pages, base):
    tab.goto(pages.url("upload"))
    for text in ("North.", "South."):
        tab.evaluate(DROP, text)
    first, second = tab.locator("#uploads li").all()
    expect(second).to_contain_text("Is this a new version")
    assert base.documents.get().version.text == "North."
    Reading.objects.update(state="done")
    second.get_by_role("button", name="keep both").click()
    expect(second).to_contain_text("Added minutes (2).txt")
    expect(first).to_contain_text("Read by the model")
