from annotation import queue
from annotation.engine import picking
from annotation.models import Corpus


def test_ads_drawn_while_the_queue_is_being_filled_get_suggestions_too(site, cars, user, monkeypatch):
    corpus, pick = Corpus.of(site.project), picking.pick

    def pick_after_someone_asked(*arguments):
        queue.hand(Corpus.of(site.project), user)
        return pick(*arguments)

    monkeypatch.setattr(picking, "pick", pick_after_someone_asked)
    site.add(cars(20, tagged=4))

    assert [bool(held.suggestions) for held in corpus.picks.filter(person=user)] == [True] * queue.IN_HAND
