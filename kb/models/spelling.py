"""A folded name without its accents, in SQL, as `kb.names.plain` gives it in Python."""

from django.db.models import Func, TextField

from kb.names import ACCENTS, BARE_LETTERS, BARRED_LETTERS


class Plain(Func):
    """The `unaccent` extension cannot be indexed, since its rules may change."""

    template = (
        f"normalize(translate(regexp_replace(normalize(%(expressions)s, NFD), '{ACCENTS}', '', 'g'),"
        f" '{BARRED_LETTERS}', '{BARE_LETTERS}'), NFC)"
    )
    output_field = TextField()
