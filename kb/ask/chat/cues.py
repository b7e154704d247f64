"""What a question's small words give away, in English and Chinese. Code reads these better than a small model does."""

import re
from collections.abc import Iterator


def _cue(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


HAN = "\u3400-\u9fff"
# A run of letters and digits, or one Chinese character.
WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+")

REMEMBER = _cue(
    r"^\s*(?:(?:please\s+)?(?:remember|note|record)(?:\s+that\b|\s*[:,])|(?:please\s+)?remember\b(?!.*\?\s*$)"
    r"|请?记住[:：,，]?)\s*"
)
BELIEF = _cue(
    r"\b(?:did|had)\s+(?:we|you|i|(?:the|our)\s+(?:base|ledger|records?|files?|system)|it)\s+(?:know|believe|think|say|show|have\s+on\s+\w+)\b",
    r"\b(?:(?:we|you|i|it|base|ledger|records?|files?|system)\s+(?:knew|believed|thought|said|showed|stood|had\s+it)"
    r"|(?:was|as)\s+(?:known|believed|recorded|on\s+(?:file|record))|our\s+(?:records|knowledge|understanding)(?:\s+(?:said|showed|stood))?)\b",
    "认为|以为|所知|知道的|记录",
)
# It names the source, and by itself puts no date on the base's own clock.
OUR_RECORDS = _cue(r"\bour\s+(?:records|knowledge|understanding)\b")
_ARRIVES = (
    r"arrived|came\s+(?:in|through)|landed|(?:was|were|got)\s+"
    r"(?:made|added|uploaded|posted|received|deleted|removed|filed|entered|applied|recorded|corrected|merged|reverted)"
)
ARRIVAL = _cue(
    rf"\b(?:before|prior\s+to|until|since)\s+(?:(?:the|that|this|it|they)\b[^,?;]{{0,80}}?|\S+\.\w+)\s+(?:{_ARRIVES})\b",
    r"\b(?:before|prior\s+to|since)\s+(?:the|that)\s+(?:last\s+|latest\s+)?(?:correction|merge|deletion|update|upload)\b",
    "在?(?:收到)?(?:更正|纠正|修正|更新)(?:到达|送达)?[之以]?前",
)
IN_CHINESE = _cue("谁|什么|吗|呢|多少|哪|是否|是不是|几|何时|记住|怎么|介绍")
YES_OR_NO = _cue(
    r"(?:^|,)\W*(?:and\s+|so\s+)?(?:is|are|was|were|does|do|did|has|have|had|will)\b(?!.*\b(?:who|what|which|when|where|how|or)\b)",
    r"\bwhether\b|是否|是不是|吗",
)
COUNT = _cue(r"\bhow\s+many\b|\bnumber\s+of\b|几[个位名家]|多少[个位名家人]")
WHEN = _cue(r"\bwhen\b|\bhow\s+long\b|\b(?:what|which)\s+(?:year|month|day|date)\b|何时|什么时候|哪一?[年天]|多久")
WHY = _cue(
    r"\bwhy\b|\bhow\s+do\s+(?:we|you)\s+know\b|\b(?:source|evidence|proof)\s+(?:for|of|that)\b|\bsays\s+(?:so|who)\b",
    "为什么|依据|证据",
)
CHANGES = _cue(
    r"\b(?:what|anything)\b(?:['’]s|\s+(?:has|have|had|is|was|else|facts))*\s+(?:been\s+)?(?:changed?|new|happened|added|updated)\b",
    r"\b(?:any|the|what|show|list|latest|recent)\s+(?:changes|news|updates)\b|\bwhat\s+(?:did|have)\s+we\s+learn\w*",
    "有?(?:什么|哪些)(?:变化|变更|改变|变动)",
)
TEXT = _cue(
    r"\b(?:does|do|did)\b.*\b(?:say|mention|state)\b|\b(?:said|written|mentioned)\s+about\b|\bclauses?\b",
    "条款|怎么说|提到|规定",
)
_SUCCEED = r"(?:succeed|replac|follow|t[ao]+ke?\w*\s+over\s+(?:[\w\s]{1,40}\s)?from(?!\s+DATE))\w*"
_THAN_WHOM = (
    r"(?=\s+(?:that|this|him|her|them|it|s?he|joining|the\s+(?!(?:end|start|beginning)\b)|(?-i:(?!DATE)[A-Z]))|\W*$)"
)
BEFORE = _cue(
    rf"\b(?:before|prior\s+to){_THAN_WHOM}|\b(?:previous|predecessor|preceded)\b|\bwhom?\s+did\b.*\b{_SUCCEED}",
    r"(?<!\d)[之以]前|前任|上一任",
)
AFTER = _cue(
    rf"(?<!look )(?<!looks )(?<!looked )(?<!looking )\bafter{_THAN_WHOM}|\b(?:next|successor|afterwards)\b",
    rf"\bwho\s+(?:has\s+|will\s+)?{_SUCCEED}|\b(?:succeeded|replaced)\s+by\b",
    r"(?<!\d)[之以]后|继任|接替|下一任",
)
_NAME = r"(?:the\s+)?\w+\s(?-i:[XYZWVU])\b"
_NOUN = r"(?:\s+(?!(?:of|for|to|in|on|at|by|with|as|who|that|the)\b)[\w-]+)"
_NOUNS = rf"(?:\s+the)?{_NOUN}+"
_ONE_RELATION = _cue(
    rf"\b(?:who|what|how\s+\w+)(?:'s|\s+(?:is|was|are|were))(?:\s+{_NAME}'s{_NOUNS}|{_NOUNS}\s+(?:of|under)\s+{_NAME})"
    r"(?=\s*(?:[?.,]|$|(?:in|on|at|as|between|during|since|from|before|after)\s\w|now|today|DATE))"
)
OF_ALL_TIME = _cue(
    r"\b(?:ever|at\s+any\s+(?:time|point)|over\s+(?:time|the\s+years)|history|timeline|so\s+far|past\s+(?:and|or)"
    r"|former(?:ly)?|used\s+to|in\s+turn)\b",
    "历任|历史|曾经?|历年|先后|过(?!去|程)",
)
EVER = _cue(OF_ALL_TIME.pattern, r"\bhow\b.*\b(?:changed?|evolved?|developed|moved|grown)\b")
_DO = r"\b(?:did|does|will|has|have|to)\b[^?,]*?\b"
_LEAVES = r"left|leaves|leaving|quits?|resign(?:s|ed)?|retire[sd]?|stepp?(?:s|ed)?\s+down|stop(?:s|ped)?|ceased?"
_JOINS = r"join(?:s|ed|ing)?|hired?|recruited|appointed|bec[ao]mes?|started|beg[ai]ns?|t(?:ook|akes?|aken)\s+over"
FORMER = _cue(r"\b(?:no\s+longer|former(?:ly)?|used\s+to|ex(?=-))\b|不再")
ENDED = _cue(rf"\b(?:{_LEAVES})\b|{_DO}(?<!on )(?<!al )(?<!ty )leave\b|离职|离开|卸任", FORMER.pattern)
BEGAN = _cue(rf"\b(?:{_JOINS})\b|{_DO}start\b(?!\s+(?:of|date))|加入|入职|上任")
FIRST = _cue(r"(?<!the )\bfirst\b|\bthe\s+first\b(?!\s+(?:day|of))|\b(?:original|initial)(?:ly)?\b|最初|第一任|首任")
BARE_TURN = _cue(r"\b(?:start|begin|take\s+over|stop|finish|step\s+down)\W*$")
EXCEPT = r"\b(?:besides|except(?:\s+for)?|excluding|other\s+than|apart\s+from)\s+"
NEGATED = _cue(
    EXCEPT,
    r"\b(?:not|never|without)\b(?!\W*$)|n['’]t\b",
    r"\b(?:do|does|did|is|was|are|has)nt\b|(?<!是)不(?![再是])|(?<!有)没|除了",
)
# The days meant are those of another fact, which takes a question of its own.
BY_AN_EVENT = _cue(
    r"^\W*(?:who|whom|what|which|where|how|was|were|did)\b(?:(?!\b(?:know|tell|say|think)\b).)*\w(?<!\band)(?<!\babout)"
    r"(?<!since)(?<!until)(?<!from)(?<!date),?\s+(?:when|while)\s+\w",
    r"^\W*(?:when|while)\b[^,?]+,\s*(?:who|what|which|where|how)\b",
    rf"\b(?:before|until)\s+(?:\w+ [XYZWVU]|s?he|they)\s+(?:{_LEAVES})\b",
    rf"\b(?:after|since)\s+(?:\w+ [XYZWVU]|s?he|they)\s+(?:{_JOINS})\b",
)
CARRIES_ON = _cue(r"^\W*(?:and|(?:what|how)\s+about|那)")
NOW = _cue(
    r"\b(?:now|nowadays|currently|current|still|at\s+present|at\s+the\s+moment|these\s+days)\b|现在|目前|现任|当前"
)
PAST = _cue(
    r"\b(?:did|was|were|had)\b",
    r"\b(?:has|have)\b(?:\s+\S+){0,4}?\s+(?:been|led|run|held|sat|\w{3,}ed)\b",
    r"\b(?:who|which\s+\w+|many\s+\w+)\s+(?:led|ran|held|sat|took|left|\w{3,}ed)\b",
)
ACROSS_THE_BASE = _cue(r"\b(?:which|all|list|many)\b|哪些|所有")
PRESENT = _cue(r"\b(?:is|are|does|expires?|ends?|starts?|joins?)\b|\b(?:what|who)['’]s\b")
FUTURE = _cue(r"\bwill\b|\bgoing\s+to\b|将")
TURNS_LATER = _cue(FUTURE.pattern, r"\b(?:leaves|joins)\b|(?:\bis|\bare|['’]s)\b.*\b(?:leaving|joining)\b")
THEN = _cue(r"\b(?:(?<!and )then|at\s+th(?:e|at)\s+time|that\s+(?:year|month|day))\b|当时|那时")
PERSON_PRONOUN = _cue(r"\b(?:he|she|him|his|her|hers)\b|(?<!其)[他她](?!们)")
OTHER_PRONOUN = _cue(r"\b(?:it|its|they|them|their|there(?=\W*$))\b|它们?|[他她]们")
_POSSESSIVES = _words("his her its their")
# Words that ask nothing by themselves.
FILLERS = _words(
    "a about an and as at back before after between but by during for from how i in instead meant mean no now of ok "
    "okay on please same since so the then to until what ever 那 么 呢 在 的 年 月 日"
)
SMALL_WORDS = FILLERS | _words(
    "according all any anyone anything are be been can could did do does give going had has have he hello her hi him "
    "his if is it its list many me much my name not or our remind say says she should show tell than thanks that their "
    "there these they this those us was we were whats when where whether which who whom whos whose why will with "
    "would you your s"
)


def kind_of(masked: str) -> str | None:
    """The first that fits is taken."""
    kinds = {"changes": CHANGES, "why": WHY, "text": TEXT, "before": BEFORE, "after": AFTER}
    words = BELIEF.sub(" ", masked)
    return next((kind for kind, cue in kinds.items() if cue.search(words)), None)


def phrases_around(masked: str, name: str) -> Iterator[str]:
    """Those that may stand for another entity, as "the lead of X" and "X's boss" do, the longest first."""
    if _ONE_RELATION.search(masked):
        return
    named = rf"(?:the\s+)?{re.escape(name)}"
    for pattern in (
        rf"\bthe{_NOUN}+\s+(?:of|under)\s+{named}",
        rf"(?:\bthe\s+\w+\s+(?:who|that)|\bwhoever)(?:\s+\w+){{1,4}}?\s+{named}",
        rf"{named}'s{_NOUN}{{2}}",
        rf"{named}'s{_NOUN}",
        rf"\bthe\s+{re.escape(name)}{_NOUN}",
        rf"{named}的[^的在向]+(?=[的在向])",
    ):
        if found := re.search(pattern, masked, re.IGNORECASE):
            yield found[0]


def with_name_for(pronoun: str, name: str) -> str:
    return f"{name}'s" if pronoun.lower() in _POSSESSIVES else name
