"""Word lists."""

import re

WORD = re.compile(r"[^\W_]+")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(words: str) -> re.Pattern[str]:
    """Matches whole words in any letter case. `words` are regular expressions, separated by `|` and any spacing."""
    options = re.sub(r"\s*\|\s*", "|", words.strip()).replace(" ", r"\s")
    return re.compile(rf"\b(?:{options})(?!\w)", re.IGNORECASE)


FUNCTION_WORDS = _set("""
    a an the this that these those each every all any some no both either neither other another such one two three
    i me my we us our you your he him his she her it its they them their who whom whose which what where when why how
    and or but nor so yet if unless although though because while whereas whether than then there here now not also
    of in on at to for from by with without within into onto under over between among about after before during since
    until till through throughout upon per as against following despite regarding re via is are was were be been being
    has have had do does did shall would can could should must might however meanwhile therefore instead finally later
    earlier previously currently formerly subsequently additionally please dear hi hello thanks thank congratulations
    welcome yours regards sincerely best kind yes today yesterday tomorrow last next effective starting beginning
    dated signed issued posted made present apologies note cc fwd fw many most several only once still just
""")
HONORIFICS = _set("mr mrs ms miss mx dr prof sir dame")
NAME_PARTICLES = _set("& de del della di da dos du la le van von der den ten ter al el bin ibn y")
LEGAL_FORMS = _set(
    "ltd limited inc incorporated corp corporation co llc llp lp plc gmbh ag sa sarl sas bv nv ab oy asa pty spa"
)
# They go on with "of": "Bank of Ireland" is one name, where "Ada of Norvik" is two.
INSTITUTIONS = _set("""
    university college school institute academy bank ministry department office bureau council house chamber court
    museum church society association federation union league city county state states republic kingdom port isle
    order medal party faculty
""")
JOBS = _set("""
    officer director manager engineer analyst president chair chairman chairwoman chairperson head lead chief executive
    secretary treasurer controller accountant assistant associate specialist consultant coordinator administrator
    architect designer developer scientist technician supervisor counsel adviser advisor partner buyer planner clerk
    representative editor researcher auditor strategist recruiter operator inspector nurse intern trainee owner
    professor lecturer minister governor mayor senator ambassador commissioner judge bishop
    ceo cfo coo cto cio cmo vp svp evp
""")
DEPARTMENTS = _set("""
    finance payroll hr it human resources people sales marketing engineering operations legal procurement purchasing
    research development product design security compliance communications facilities accounts support customer quality
    technology strategy logistics staff data risk reception management services success
""")
# They name a kind of document, and so end the name before them: "Project Kite Charter".
PAPERS = _set("""
    memo memorandum minutes agenda charter update report notice letter announcement summary status review newsletter
    amendment addendum variation schedule appendix annex exhibit clause section article subject
""")
# Capitalised or not, these name nothing by themselves.
COMMON_NOUNS = (
    DEPARTMENTS
    | PAPERS
    | LEGAL_FORMS
    | _set("""
    board committee steering group team company firm business project programme program agreement contract lease deed
    party parties tenant landlord premises term rent date start end employee employer client supplier buyer seller
    first second third fourth fifth sixth seventh eighth ninth tenth new annual base meeting office head directors
    private confidential sirs madam colleagues everyone budget salary deadline name title role christmas easter
    q1 q2 q3 q4 january february march april may june july august september october november december
    mon tue wed thu fri sat
""")
)
