"""What a hosted model is shown."""

from graphs.model import MAX_DOCUMENTS
from teranga.knowledge.local.shortlist import shortlist


def test_a_plain_question_is_served_without_the_encoder(library):
    def encoder(text):
        raise AssertionError("the encoder ran")

    model = library.current()
    passage = next(passage for passage in model.shop.passages if passage.question)
    found = shortlist(model.index, encoder, passage.question, MAX_DOCUMENTS)
    assert (found[0].text, len(found)) == (passage.text, len(model.index.entries))
