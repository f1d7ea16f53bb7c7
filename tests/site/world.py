"""A small site with something behind every route, for the tests that walk them all."""

import json
import re
from itertools import count

from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import Corpus, State
from annotation.selectors.schema import Schema
from annotation.services import attributes, jobs, saving
from annotation.services.files import ADS
from extraction.models import Record
from labeling.models import Setup
from labeling.selectors.tables import tables_of
from labeling.services import name_lists
from labeling.services.file_kinds import DOCUMENTS, TABLES
from labelwright.accounts import first_admin, people
from labelwright.imports import presence
from labelwright.imports import services as imports
from labelwright.projects import changes, team, workflows
from labelwright.relations import catalogue
from tests.support.relations import ids_of
from tests.support.site import api_of, client_of

ROLES = ["admin", "analyst", "annotator"]
#: Where users' text comes in. The world has markup in each of these.
PLACES = ["cell", "ad", "label", "file", "snippet", "record", "project", "note", "person"]

_IN_THE_API = {"source_id": "records_id", "change_id": "entry_id"}
_OF_A_CELL = {
    f"relations:{name}"
    for name in [
        "cell",
        "column",
        "profile",
        "merges",
        "summary",
        "sample",
        "columns",
        "choose_download",
        "rules",
        "accept",
    ]
}
_TOWNS = ["Oslo", "Lima", "Accra", "Porto", "Leeds", "Kyoto"]


def markup(place):
    return f"<img src={place}>"


def _file(content, extension, name=""):
    return SimpleUploadedFile(f"{markup('file')}{name}.{extension}", content.encode())


def _lines(items):
    return "".join(json.dumps(item) + "\n" for item in items)


class World:
    """A project of each workflow, with a member in each role. The outsider is a site admin."""

    def __init__(self, make_user, run_jobs):
        self._make_user, self._run_jobs, self._numbers = make_user, run_jobs, count(1)
        self.users = {name: make_user(name, is_superuser=name == "outsider") for name in [*ROLES, "outsider"]}
        self.admin = self.users["admin"]
        self.apis = {name: api_of(user) for name, user in self.users.items()}
        self.clients = {name: client_of(user) for name, user in self.users.items()}
        self.projects = {key: self._add_project(key) for key in workflows.registered()}
        self.corpus = Corpus.objects.create(project=self.projects["annotation"], model_name="hmm")
        self.binned = self._add_project("labeling")
        changes.move_to_bin(self.binned, self.admin)
        self._set_up_naming()
        self._set_target(self.projects["extraction"], "admin")
        self._add_table(2)  # With only one, the list of relations would lead straight to it.
        self.grow()
        self._add_previews()
        self.outsiders = {
            key: changes.create_project(self.users["outsider"], key, key) for key in self.projects
        }
        self._set_target(self.outsiders["extraction"], "outsider")
        self.ids = self._find_ids()

    def grow(self, size=1):
        """Adds more of all that pages list, with `size` times as many rows, ads and records as at first."""
        member = self._add_member()
        self._add_table(6 * size)
        self._add_ads(12 * size, member)
        self._add_sites(4 * size)
        for key, project in self.projects.items():
            relation = catalogue.of_project(project)[0].key
            self._call("post", project, f"/relations/{relation}/exports", json={})
            self._link = team.invite(project, self.admin, "analyst", markup("note"))
            if key != "labeling":
                self._call("post", project, f"/{key}/quality")
        self._call(
            "put",
            self.projects["labeling"],
            f"/relations/{self._linked.key}/linking",
            json={"key": [markup("label")]},
        )
        self._run_jobs()

    @property
    def _linked(self):
        return tables_of(self.projects["labeling"]).first()

    def path(self, name, template, projects=None):
        """With `projects`, one of those stands in front of this world's objects."""
        key = next((key for key in self.projects if f"/{key}" in template), "labeling")
        own = self.binned if name in {"projects:restore", "projects:erase"} else self.projects[key]
        ids = self.ids | {alias: self.ids[same] for alias, same in _IN_THE_API.items()}
        if name == "accounts:reset":
            return people.reset_path(self.users["annotator"])
        if name == "accounts:first_admin":
            return first_admin.link_path()
        if "/files" in template and key == "labeling":
            ids["file_id"] = tables_of(own).first().file_id
        if "/rules/{column_id}" in template:
            ids["column_id"] = ids["target_column_id"]
        file_format = "conll" if key == "annotation" else "csv"
        path = template.format(
            project_id=(projects[key] if projects else own).pk, file_format=file_format, **ids
        )
        path += "?words=rent" * (name == "annotation:across")
        return path + f"?row=1&of=@{ids['column_id']}" * (name in _OF_A_CELL)

    def paths(self, name, template):
        """What the workflows share, such as the history or a relation, once for each of them."""
        yield self.path(name, template)
        if re.fullmatch(
            r"/projects/{project_id}(/(history|bin|team|jobs|files|preview|exports|relations|{key}|rows|))*",
            template,
        ):
            for project in (self.projects["annotation"], self.projects["extraction"]):
                yield template.format(project_id=project.pk, key=catalogue.of_project(project)[0].key)
        elif name in _OF_A_CELL:
            for project in (self.projects["annotation"], self.projects["extraction"]):
                relation = catalogue.of_project(project)[0]
                column = next(each for each in relation.columns() if each.own)
                path = template.format(project_id=project.pk, key=relation.key)
                yield f"{path}?row={ids_of(relation)[0]}&of={column.reference}"

    def _call(self, method, project, path, who="admin", **body):
        response = self.apis[who](method, f"/projects/{project.pk}{path}", **body)
        assert response.status_code < 300, response.text
        return response.json() if response.content else None

    def _add_project(self, key):
        project = changes.create_project(self.admin, f"{key} {markup('project')}", key)
        for role in ROLES[1:]:
            project.memberships.create(user=self.users[role], role=role)
        return project

    def _add_member(self):
        member = self._make_user(f"{markup('person')}{next(self._numbers)}")
        for project in self.projects.values():
            team.set_role(project, self.admin, member, "annotator")
        return member

    def _set_up_naming(self):
        project = self.projects["labeling"]
        text = "".join(
            f"{markup('snippet')} We ship to harbours such as {town} weekly.\n\n" for town in _TOWNS
        )
        imports.add(
            project,
            self.admin,
            DOCUMENTS,
            f"{markup('file')}.jsonl",
            _file(_lines({"text": line} for line in text.split("\n\n")), "jsonl"),
        )
        Setup.objects.update_or_create(project=project, defaults={"sources": {"sources": ["corpus"]}})

    def _add_table(self, rows):
        project, year = self.projects["labeling"], 1900 + next(self._numbers)
        name_lists.add(
            project, self.admin, [name_lists.from_pairs(markup("file"), [(markup("label"), 1)])], 1
        )
        content = "".join(f"{_TOWNS[n % 6]},{year + n},{markup('cell')}\n" for n in range(rows))
        table = self._call("post", project, "/labeling/tables", data={"file": _file(content, "csv")})
        self._run_jobs()
        self._call(
            "put",
            project,
            f"/labeling/tables/{table['id']}/columns/3/decision",
            json={"name": markup("label")},
        )
        binned = imports.add(project, self.admin, TABLES, f"{markup('file')}.csv", _file(str(year), "csv"))
        self._run_jobs()
        presence.remove(binned, self.admin)

    def _add_ads(self, ads, member):
        """Most come tagged. One is then in dispute, one is flagged, and the rest are extracted."""
        items = []
        for place in range(ads):
            town, rent = _TOWNS[place % 6], 1000 + next(self._numbers)
            at = len(town) + 6
            spans = [[0, len(town), markup("label")], [at - 5, at - 1, "rent:meta"], [at, at + 4, "rent"]]
            text = f"{town} rent {rent} </script>{markup('ad')}"
            items.append({"text": text, "label": spans if place % 4 else [], "seller": markup("ad")})
        project, corpus = self.projects["annotation"], self.corpus
        self._call("post", project, "/annotation/files", data={"file": _file(_lines(items), "jsonl")})
        self._run_jobs()
        corpus.refresh_from_db()
        disputed, flagged = (corpus.ads.filter(state=state).last() for state in (State.TAGGED, State.NEW))
        span = [0, 1, Schema(corpus).named("rent").pk, False]
        for ad, state, note in ((disputed, State.TAGGED, ""), (flagged, State.FLAGGED, markup("note"))):
            saving.save(corpus, member, ad.pk, saving.Decision(state, [span], note, 0, saving.new_revision()))
        spare = attributes.add(corpus, self.admin, name=f"spare {next(self._numbers)}")
        attributes.remove(corpus, self.admin, spare)
        attributes.add(corpus, self.admin, name=f"new {next(self._numbers)}", guideline=markup("note"))
        jobs.extract(corpus, self.admin)
        jobs.start(corpus, self.admin, jobs.COMPARE)

    def _set_target(self, project, who):
        content = f"town,{markup('label')}\nOslo,$8.99\nLima,$4.50\n"
        self._call("post", project, "/extraction/target", who, data={"file": _file(content, "csv")})

    def _add_sites(self, records):
        """Two, of which the first is approved."""
        project = self.projects["extraction"]
        names = [f"{markup('record')}{next(self._numbers)}" for _ in range(2)]
        items = [
            {"source": name, "elements": [_TOWNS[n % 6], f"${n}.50", markup("record")]}
            for name in names
            for n in range(records)
        ]
        self._call("post", project, "/extraction/sources", data={"file": _file(_lines(items), "jsonl")})
        self._run_jobs()
        sites = self._call("get", project, "/extraction/sites")["items"]
        site = next(site for site in sites if site["name"] == names[0])
        self._call("put", project, f"/extraction/sites/{site['id']}/approval")

    def _add_previews(self):
        name = f"{markup('file')}.txt"
        imports.upload(
            self.projects["labeling"], self.admin, TABLES, name, _file(f"{markup('cell')},1\nb,2", "csv")
        )
        imports.upload(
            self.corpus.project, self.admin, ADS, name, _file(f"Flat {markup('ad')}\nHouse", "txt")
        )

    def _find_ids(self):
        naming, mapping = self.projects["labeling"], self.projects["extraction"]
        table, ad = tables_of(naming).first(), self.corpus.ads.get(state=State.DISPUTED)
        record = Record.objects.filter(record_set__site__isnull=False, record_set__approval=None).first()
        fields = self._call("get", mapping, f"/extraction/sites/{record.record_set.site_id}/fields")["items"]
        return {
            "workflow_key": "labeling",
            "kind_key": "tables",
            "secret": self._link.split("/")[-2],
            "user_id": self.users["annotator"].pk,
            "token_id": self.admin.api_tokens.get().pk,
            "invitation_id": naming.invitations.get().pk,
            "entry_id": naming.history.filter(kind="imports.remove").first().pk,
            "job_id": naming.jobs.first().pk,
            "export_id": naming.exports.get().pk,
            "key": table.key,
            "table_id": table.pk,
            "number": 1,
            "row_id": 1,
            "row": 1,
            "other_id": 2,
            "target_column_id": record.record_set.target.columns()[0].pk,
            "column_id": table.columns.first().pk,
            "ad_id": ad.pk,
            "tagging_id": ad.tagging_id,
            "attribute_id": self.corpus.attributes.first().pk,
            "file_id": self.corpus.files.first().pk,
            "record_id": record.pk,
            "site_id": record.record_set.site_id,
            "records_id": record.record_set.file_id,
            "field_id": fields[0]["id"],
        }
