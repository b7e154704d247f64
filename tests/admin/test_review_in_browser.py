import pytest
from playwright.sync_api import expect

from kb.models import Fact
from kb.reading import jobs

pytestmark = pytest.mark.browser

MEMO = "Ines Adler has led Project Reed since March 2022. Omar Haddad has led Project Reed since June 2024."


def leading(person, since, sure):
    ends = {"subject": person, "subject_class": "person", "object": "Project Reed", "object_class": "project"}
    return ends | {
        "property": "leads",
        "from": since,
        "sure": sure,
        "quote": f"{person} has led Project Reed since {since}.",
    }


def tab_to(tab, target):
    """As somebody with no mouse reaches it."""
    expect(target).to_be_attached()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        tab.keyboard.press("Tab")
    pytest.fail(f"The Tab key never reaches {target}")


def follow(tab, target):
    tab_to(tab, target)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")


def ends():
    return {fact.subject.name: str(fact.holds_to) for fact in Fact.objects.current()}


def test_upload_read_review_and_revert_by_keyboard(tab, pages, endpoint):
    endpoint.script(
        {"statements": [leading("Ines Adler", "March 2022", True), leading("Omar Haddad", "June 2024", False)]}
    )
    # Playwright starts to catch the dialog a moment after its first listener is added, which a key can overtake.
    tab.on("filechooser", lambda chooser: None)
    tab.goto(pages.url("upload"))
    tab_to(tab, tab.locator("[type=file]"))
    with tab.expect_file_chooser() as chooser:
        tab.keyboard.press("Space")
    chooser.value.set_files({"name": "memo.txt", "mimeType": "text/plain", "buffer": MEMO.encode()})
    expect(tab.locator(".uploaded")).to_be_visible()
    assert jobs.read()

    follow(tab, tab.locator(f"#nav-sidebar a[href='{pages.url('review')}']"))
    expect(tab.locator(".excerpt mark").last).to_have_text("Omar Haddad has led Project Reed since June 2024.")
    expect(tab.locator("form.option", has_text="Fact 1 ended")).to_contain_text("March 2022 to 31 May 2024")
    tab.keyboard.press("d")
    tab.keyboard.type("2025")
    tab.keyboard.press("Escape")
    expect(tab.locator("form.option", has_text="another date")).to_contain_text("From 2025 onwards")
    tab.keyboard.press("2")
    expect(tab.locator(".last")).to_contain_text("Rejected Omar Haddad")
    tab.keyboard.press("u")
    expect(tab.locator(".asking")).to_be_visible()
    tab.keyboard.press("w")
    tab.keyboard.type("Seen in the minutes\n")
    tab.keyboard.press("e")
    expect(tab.locator(".empty")).to_contain_text("Nothing waits here")
    assert ends() == {"Ines Adler": "2024-05-31", "Omar Haddad": "None"}

    follow(tab, tab.locator(f"#nav-sidebar a[href='{pages.url('changes')}']"))
    follow(tab, tab.get_by_role("link", name="Action log"))
    follow(tab, tab.locator("tr", has_text="Seen in the minutes").get_by_role("link", name="Revert"))
    follow(tab, tab.get_by_role("button", name="Revert"))
    assert ends() == {"Ines Adler": "None", "Omar Haddad": "None"}
    assert len(endpoint.requests) == 1


def test_a_held_key_decides_once_and_a_filtered_list_is_decided_and_undone_as_one(tab, pages, base, tell):
    tell(base, "rumours", "Bo", "Cy", "Di 1", "Di 2", project=None, confidence=0.6)
    tab.goto(pages.url("review"))
    tab.keyboard.down("n")
    expect(tab.locator(".claim")).to_contain_text("Cy")
    tab.keyboard.down("n")
    tab.keyboard.up("n")
    tab.keyboard.press("f")
    tab.keyboard.type("di\n")
    expect(tab.locator(".position")).to_have_text("1 of 2")
    with tab.expect_navigation():
        tab.keyboard.press("l")
    tab.keyboard.press("a")
    tab.keyboard.press("n")
    expect(tab.locator(".last")).to_contain_text("Decided 2 at once")
    expect(tab.locator(f"#nav-sidebar a[href='{pages.url('review')}']")).to_contain_text("1")
    assert set(ends()) == {"Cy"}
    tab.keyboard.press("u")
    expect(tab.locator(".item")).to_have_count(2)
    assert set(ends()) == {"Cy", "Di 1", "Di 2"}
