"""The starter pack's labels and descriptions in the visitor's language. A base stores them in English."""

import re

from django.utils.translation import gettext, gettext_noop

LABELS = (
    gettext_noop("Person"),
    gettext_noop("Organization"),
    gettext_noop("Project"),
    gettext_noop("Contract"),
    gettext_noop("Place"),
    gettext_noop("works for"),
    gettext_noop("job title"),
    gettext_noop("salary"),
    gettext_noop("reports to"),
    gettext_noop("is based in"),
    gettext_noop("date of birth"),
    gettext_noop("is chief executive of"),
    gettext_noop("sits on the board of"),
    gettext_noop("leads"),
    gettext_noop("works on"),
    gettext_noop("advises"),
    gettext_noop("is part of"),
    gettext_noop("has its head office in"),
    gettext_noop("founding date"),
    gettext_noop("supplies"),
    gettext_noop("budget"),
    gettext_noop("deadline"),
    gettext_noop("is a party to"),
    gettext_noop("signed"),
    gettext_noop("tenant"),
    gettext_noop("landlord"),
    gettext_noop("rent"),
    gettext_noop("contract value"),
    gettext_noop("expiry date"),
    gettext_noop("is located in"),
)
DESCRIPTIONS = (
    gettext_noop("A named human being."),
    gettext_noop("A company, institution, department or team."),
    gettext_noop("A named project, programme or product."),
    gettext_noop("A named agreement, lease or licence."),
    gettext_noop("A town, region or country, or a street address."),
    gettext_noop("The organization that employs a person."),
    gettext_noop("A person's job title."),
    gettext_noop("A person's pay."),
    gettext_noop("A person's line manager."),
    gettext_noop("The place from which a person works."),
    gettext_noop("A person's date of birth."),
    gettext_noop("The person who runs an organization: its chief executive or managing director."),
    gettext_noop("A person who is a member of an organization's board."),
    gettext_noop("The person responsible for a project."),
    gettext_noop("A member of a project's team, other than its lead."),
    gettext_noop("An adviser to a project or an organization."),
    gettext_noop("The larger organization that a subsidiary, department or team belongs to."),
    gettext_noop("Where an organization has its head office."),
    gettext_noop("When an organization was founded."),
    gettext_noop("A supplier and its customer."),
    gettext_noop("The money approved for a project."),
    gettext_noop("The day by which a project is due, or by which something must be done under a contract."),
    gettext_noop("A party to a contract that is not a lease."),
    gettext_noop("A person put their name to a contract."),
    gettext_noop("Who rents under a lease."),
    gettext_noop("Who lets the premises under a lease."),
    gettext_noop("The rent payable under a lease."),
    gettext_noop("The price or fee agreed in a contract that is not a lease."),
    gettext_noop("The day on which a contract's term runs out."),
    gettext_noop("The larger place that a place lies in."),
)
_VERB = re.compile(r"(?<= · )[^·]+(?= · )")


def label_words(label: str) -> str:
    """Any other label is its author's own text, and stays as it is."""
    return gettext(label) if label in LABELS else label


def claim_words(claim: str) -> str:
    """Of a claim that was stored as "subject · property · value"."""
    return _VERB.sub(lambda verb: label_words(verb[0]), claim)


def description_words(description: str) -> str:
    return gettext(description) if description in DESCRIPTIONS else description
