"""What approving one site costs among 10 sites and among 1,000: python benchmarks/mapping_sites.py

It counts the CPU time of the approval, of the next site's page and of the worker's jobs, in one process. The
larger project is measured again with half of its sites approved.
"""

import os
import sys
import time
from statistics import median

from mapping_review import records, run_jobs, scratch_site

RECORDS_A_SITE = 20
APPROVALS = 3
MOST_GROWTH = 3


def measure(count: int) -> list[float]:
    from django.contrib.auth.models import User
    from django.test import Client
    from django.urls import reverse

    from extraction.selectors import sites
    from extraction.services import approvals, files, targets
    from labelwright.files.schemas import Column
    from labelwright.imports import services as imports
    from labelwright.projects.changes import create_project

    user = User.objects.create_user(f"user-{count}")
    project, client = create_project(user, "Benchmark", "extraction"), Client(headers={"Host": "127.0.0.1"})
    client.force_login(user)
    target = targets.create(
        project, user, "books", [Column("title"), Column("author"), Column("price", "number")]
    )

    def approve_next() -> float:
        status = sites.of_site(target, sites.next_open(target).pk)
        form = {f"field-{slot}": column or "" for slot, column in status.mapping().items()}
        url, started = reverse("extraction:approve", args=[project.pk, status.site.pk]), time.process_time()
        assert client.post(url, form | {"last_set": status.shown[-1].pk}, follow=True).status_code == 200
        run_jobs(project)
        return time.process_time() - started

    imports.add(project, user, files.RECORDS, "shops.jsonl", records(count * RECORDS_A_SITE, count))
    run_jobs(project)
    costs = [median(approve_next() for _ in range(APPROVALS))]
    if count > 10:
        approvals.approve_confident(
            target, user, 0, set(target.sites.order_by("name")[: count // 2].values_list("pk", flat=True))
        )
        costs.append(median(approve_next() for _ in range(APPROVALS)))
    return costs


def main() -> None:
    # It is asked once for each site, before any approval, and would take an hour here.
    os.environ["LABELWRIGHT_NAMING_MODEL"] = "none"
    with scratch_site():
        [few], (many, halfway) = measure(10), measure(1000)
    print(f"10 sites: {few:.2f} s. 1,000 sites: {many:.2f} s, and with 500 approved {halfway:.2f} s.")
    if max(many, halfway) > MOST_GROWTH * few:
        sys.exit(f"That is over {MOST_GROWTH} times as much.")


if __name__ == "__main__":
    main()
