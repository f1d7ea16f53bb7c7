"""What the home page and the review page say of a project's progress."""

from collections import Counter, defaultdict

from django.contrib.auth.models import User
from django.contrib.humanize.templatetags.humanize import intcomma
from django.db.models import Count
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotation.models import DECIDED, TO_REVIEW, Corpus, Pick, State, Tagging
from annotation.selectors import queue
from labelwright.projects.models import Project, Role
from labelwright.projects.workflows import Task


def summary(project: Project) -> str:
    corpus = Corpus.of(project)
    if not corpus.size:
        return _("No ads yet")
    counts = {"ads": corpus.size, "done": corpus.count_decided(), "goal": corpus.goal}
    return _("%(ads)s ads · %(done)s of %(goal)s tagged") % {name: intcomma(n) for name, n in counts.items()}


def waiting(project: Project, user: User) -> list[Task]:
    corpus, tasks = Corpus.of(project), []

    def add(count: int, text: str, page: str) -> None:
        if count > 0:
            tasks.append(
                Task(text % {"count": intcomma(count)}, reverse(f"annotation:{page}", args=[project.pk]))
            )

    count = queue.open_picks(corpus).filter(kind=Pick.Kind.RETURNED, person=user).count()
    add(count, ngettext("%(count)s ad sent back to you", "%(count)s ads sent back to you", count), "tag")
    # An ad that is in dispute or sent back has been tagged, and has a line of its own.
    left = max(
        corpus.goal - corpus.ads.filter(state__in=[*DECIDED, State.DISPUTED, State.RETURNED]).count(), 0
    )
    count = left + queue.second_opinions_for(corpus, user).count()
    add(count, ngettext("%(count)s ad to tag", "%(count)s ads to tag", count), "tag")
    if project.role != Role.ANNOTATOR:
        count = corpus.ads.filter(state__in=TO_REVIEW).count()
        add(count, ngettext("%(count)s ad to review", "%(count)s ads to review", count), "review")
        if corpus.size and not left and corpus.extracted_at_change is None:
            tasks.append(Task(_("Extract the rest"), reverse("relations:index", args=[project.pk])))
    return tasks


def progress_by_person(corpus: Corpus) -> list[tuple[str, dict[str, int]]]:
    """How many ads each member, and anyone who once worked here, has in each state."""
    people: dict[str, Counter[str]] = defaultdict(Counter)
    for name in corpus.project.memberships.values_list("user__username", flat=True):
        people[name] = Counter()
    taggings = Tagging.objects.filter(ad__in=corpus.ads.exclude(state=State.NEW))
    groups = taggings.values_list("person__username", "state", "review", "file", "ad__state")
    for name, state, review, file_id, ad_state, count in groups.annotate(Count("pk")):
        if not file_id or file_id in corpus.file_ids:
            kind = "reviewed" if review else "imported" if file_id else "done" if state in DECIDED else state
            people[name].update({kind: count, "disputed": count * (ad_state == State.DISPUTED)})
    return sorted(
        ((name, dict(counts)) for name, counts in people.items()), key=lambda p: -p[1].get("done", 0)
    )
