from annotation.engine import picking
from annotation.models import Corpus
from annotation.services import picks


def test_ads_drawn_while_the_queue_is_being_filled_get_suggestions_too(site, cars, user, monkeypatch):
    corpus, pick = Corpus.of(site.project), picking.pick

    def pick_after_someone_asked(*arguments, **options):
        picks.hand(Corpus.of(site.project), user)
        return pick(*arguments, **options)

    monkeypatch.setattr(picking, "pick", pick_after_someone_asked)
    site.add(cars(20, tagged=4))

    assert [bool(held.suggestions) for held in corpus.picks.filter(person=user)] == [True] * picks.IN_HAND
