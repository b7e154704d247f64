"""The words of a question that can say which property it is about."""

import re

from kb.ask.chat import cues
from kb.ask.chat.cues import SMALL_WORDS, WORD
from kb.names import fold
from kb.reading.english.cues import stem

_PLACEHOLDER = re.compile(r"[A-Z][a-z]* [XYZWVU](?![A-Za-z])|DATE\d+")
# They ask for no property in particular.
_GENERAL_WORDS = (
    "agreed annual big high large yearly anybody everyone planned set check find here new "
    "believe came change come company describe details everything facts firm get information know long number "
    "people predecessor preceded previous replace stood succeed summary things think time year "
    "他她它谁是什么多少哪个里吗请问介绍一下关于时候"
)
_WANTS_A_KIND = re.compile(r"\b(?:where|(?:which|what|many)\s+(?:compan|firm|people))|哪里", re.IGNORECASE)
_STEM = 6
_IRREGULAR = {"ran": "run", "led": "lead", "sat": "sit", "paid": "pay"}
_DOUBLED = re.compile(r"(?<=(.))\1$")
# The thesaurus that signals properties is English. These reach it from the commonest Chinese words.
_IN_CHINESE = {
    "lead": "负责人 负责 领导",
    "salary": "工资 薪水 薪资 年薪",
    "budget": "预算",
    "rent": "租金",
    "tenant": "租户 承租人",
    "landlord": "房东 出租人",
    "boss": "上级 上司",
    "report": "汇报",
    "work": "工作",
    "employer": "雇主",
    "employee": "员工",
    "join": "加入",
    "job title": "职位 职务",
    "chief executive": "首席执行官",
    "managing director": "总经理",
    "board": "董事",
    "adviser": "顾问",
    "head office": "总部",
    "founded": "成立",
    "supplier": "供应商",
    "customer": "客户",
    "deadline": "截止日期",
    "expiry": "到期",
    "born": "出生",
    "signed": "签署",
    "parent": "母公司",
    "located": "位于",
}
_GLOSSARY = {word: english for english, words in _IN_CHINESE.items() for word in words.split()}
_CHINESE_WORD = re.compile("|".join(_GLOSSARY))


def without_placeholders(masked: str) -> str:
    """Each date leaves a dot, by which "work on" a day is told from "work on" a project."""
    return _PLACEHOLDER.sub(lambda found: " · " if found[0].startswith("DATE") else " ~ ", masked)


def in_english(text: str) -> str:
    return _CHINESE_WORD.sub(lambda found: f" {found[0]} {_GLOSSARY[found[0]]} ", text)


def stems(text: str) -> set[str]:
    words = WORD.findall(fold(text.replace("_", " ")))
    return {_DOUBLED.sub("", stem(_IRREGULAR.get(word, word)))[:_STEM] for word in words if word not in SMALL_WORDS}


def topic_stems(text: str) -> set[str]:
    """Of the words that may say which property is meant. None is left of "Who succeeded her?" or "Since when?"."""
    times = (cues.AFTER, cues.NOW, cues.OF_ALL_TIME, cues.FORMER, cues.FIRST)
    for cue in (_CHINESE_WORD, cues.CHANGES, cues.WHY, cues.BELIEF, *times):
        text = cue.sub(" ", text)
    return stems(re.sub(r"(?i)\banswer\s+as\b", " ", text)) - stems(_GENERAL_WORDS)


def names_a_topic(text: str) -> bool:
    return bool(topic_stems(in_english(text)) or _WANTS_A_KIND.search(text))
