from collections import Counter

from bench.govern.items import load_items
from kb.inputs import parse
from kb.ledger.drafts import DocumentDraft

ACTIONS = {
    "duplicates": {"merge", "keep_apart"},
    "facts": {"confirm", "reject"},
    "conflicts": {"close_old", "retime_new", "keep_both", "reject_new", "confirm", "reject"},
}


def test_the_parts_have_the_same_mix_and_share_no_sentence():
    tune, test = parts = load_items("tune"), load_items("test")
    assert min(len(tune), len(test)) >= 100
    mixes = [Counter((item.queue, item.kind, *item.right) for item in part if not item.real) for part in parts]
    texts = [{document["text"] for item in part for document in item.documents} for part in parts]
    # No comparison that would print the test part when it fails.
    assert (mixes[0] == mixes[1], texts[0].isdisjoint(texts[1])) == (True, True)


def test_every_item_is_valid_input_with_its_queues_own_actions():
    for item in load_items("tune") + load_items("test"):
        assert item.right.keys() <= ACTIONS[item.queue], item.id
        assert item.right.get("retime_new", "absent"), item.id
        for document in item.documents:
            draft = parse(DocumentDraft, document)
            assert all(statement.quote in draft.text for statement in draft.statements), item.id
