import pytest
from django.urls import reverse
from django.utils import translation

from kb.admin.remarks import remark
from kb.admin.summaries import in_language
from kb.ledger.actions import act
from kb.ledger.declarations import declare
from kb.models import Fact, ProposedRule
from tests.admin.test_review import answer
from tests.fixtures.phrases import phrased, post
from tests.fixtures.talk import picks


@pytest.fixture(autouse=True)
def _back_to_english():
    """A request leaves its language active in the thread that served it."""
    yield
    translation.deactivate()


def in_chinese(pages):
    pages.client.post(reverse("admin:language"), {"language": "zh-hans"})
    translation.deactivate()
    return pages


def test_pages_come_in_chinese_and_users_words_stay(pages, base, actor, tell):
    tell(base, "Settings", "Ines", valid_from="2023-01")
    facts = in_chinese(pages).get("facts")
    assert 'lang="zh-hans" dir' in facts.text
    assert "Ines 负责" in facts.words and "自2023年1月起" in facts.words
    assert "添加了 Settings" in pages.get("log").words
    assert "项目的负责人。" in pages.get("ontology").words
    declare(base, actor, {"properties": [{"key": "leads", "label": "Review", "range": ["project"]}]})
    assert "Ines Review" in pages.get("facts").words


def test_refusals_on_a_card_come_in_chinese(pages, pages_of, editor, base, tell):
    tell(base, "two leads", "Ines", "Omar", valid_from="2024")
    shown = in_chinese(pages).get("review")
    assert "“负责”同一时间只能有其中一条" in shown.words
    assert "会早于开始日期" in answer(pages, shown, "close_old", **{"close_old/valid_to": "2020"}).text
    assert "日历上没有" in answer(pages, shown, "close_old", **{"close_old/valid_to": "2020-13"}).text
    assert answer(pages_of(editor), shown, "reject_new").status_code in (200, 302)
    late = answer(pages, shown, "keep_both").text
    assert "已处理过此事项" in late and "驳回了" in late


def test_the_log_is_kept_in_english_whoever_answers(pages, base):
    post(base, "list", phrased("Ana/person", "aids", "Bo/person"))
    rule = ProposedRule.objects.create(signature=base.signatures.get(), property="reports_to")
    shown = in_chinese(pages).get("review", tab="alignment", queue="rules", item=rule.id)
    answer(pages, shown, "decline")
    assert base.actions.latest("id").summary.startswith("Does “aids” always imply “reports to”? No.")
    assert "“aids”是否总是意味着“汇报给”？否。" in pages.get("log").words


def test_the_api_stays_english(api, admin, base):
    refused = api(admin).get(f"/api/kbs/{base.id}/search", {"q": " "}, headers={"Accept-Language": "zh-CN"})
    assert refused.status_code == 400
    assert "is blank" in refused.text


def test_chat_answers_a_page_in_its_language(firm, signed_in, viewer, endpoint):
    endpoint.script(picks("leads"))
    asked = {"q": "Who steers Project Reed?"}
    url, chinese = reverse("admin:chat", args=[firm.id]), {"Accept-Language": "zh-CN"}
    page = signed_in(viewer).post(url, asked, headers=chinese, follow=True).text
    assert "所用日期" in page and "· 负责 ·" in page


def test_the_logs_summaries_come_in_chinese(base, actor, tell):
    document = tell(base, "note 100%", "Ines", "Omar", project=None).document.id
    ines, omar = Fact.objects.order_by("id")
    for body in (
        {"kind": "correct", "fact": ines.id, "valid_from": "2020", "valid_to": "2021"},
        {"kind": "confirm", "fact": omar.id},
        {"kind": "merge", "entity": omar.subject_id, "into": ines.subject_id},
        {"kind": "redate_document", "document": document, "date": "2020"},
        {"kind": "delete_document", "document": document},
    ):
        last = act(base, actor, body)
    reverted = act(base, actor, {"kind": "revert", "action": last.id})
    with translation.override("zh-hans"):
        assert in_language(reverted.summary) == "已撤销：删除了 note 100%"
        assert [action.summary for action in base.actions.all() if in_language(action.summary).isascii()] == []


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("They have the same name. A quote says “new”.", "两者名称相同。引文中有“new”一词。"),
        ("Its confidence is 70%, and it acts alone from 90%.", "它的把握为 70%，达到 90% 才会自行处理。"),
        ("It could not be applied: That document is deleted.", "无法执行：这份文档已删除。"),
        ("Waiting to try again. Gateway says 100% no.", "等待重试。Gateway says 100% no."),
        ("Ana leads Fern: the quote is not in the text.", "Ana leads Fern: 正文中没有这段引文"),
        ("A model's own words. Two sentences: both kept.", "A model's own words. Two sentences: both kept."),
    ],
)
def test_stored_remarks_are_said_sentence_by_sentence(english, chinese):
    assert remark(english) == english
    with translation.override("zh-hans"):
        assert remark(english) == chinese
