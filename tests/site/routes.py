"""The site's routes, and who may use each. A new route must be added here, or `test_routes.py` fails."""

import re
from functools import cache

from django.test import Client
from django.urls import URLResolver, get_resolver

_PAGES = {
    "anyone": """
        accounts:sign_in accounts:first_admin accounts:reset accounts:join health_endpoint set_language
        api:openapi-json api:openapi-view""",
    "signed in": """
        projects:home accounts:sign_out accounts:password accounts:tokens""",
    "owner": "accounts:revoke_token",
    "site admin": """
        health accounts:people accounts:reset_link accounts:set_active accounts:set_site_admin
        connections grant_connection""",
    "any analyst": "projects:create projects:create_sample start_from_recipe",
    "admin": """
        projects:rename projects:delete projects:restore projects:erase
        projects:team projects:set_role projects:withdraw""",
    "analyst": """
        projects:history projects:bin projects:undo jobs:cancel jobs:retry
        imports:upload imports:preview imports:accept imports:file imports:set_options imports:add_sheet
        imports:read_again imports:cancel imports:discard imports:remove imports:restore
        imports:set_later imports:card recipe download_recipe
        relations:index relations:exports relations:file relations:remove relations:table relations:start
        relations:download relations:choose_download relations:download_all relations:counts relations:columns
        relations:next_flagged relations:undo relations:cell relations:edit relations:take_back relations:open
        relations:column relations:profile relations:summary relations:rules relations:accept relations:merges
        relations:load_rules relations:schema relations:sample
        linking:review linking:settings linking:decide linking:undo linking:run linking:item

        labeling:tables labeling:add_samples labeling:setup labeling:add_names labeling:review labeling:job
        labeling:approve_confident labeling:undo labeling:run_again labeling:name labeling:ignore
        labeling:reopen labeling:why labeling:names labeling:next labeling:save_setup
        labeling:run_unfinished labeling:paste_header

        annotation:tag_attribute annotation:quality annotation:measure annotation:words
        annotation:extract annotation:export annotation:attributes annotation:add_attribute
        annotation:edit_attribute annotation:merge_attribute annotation:remove_attribute
        annotation:restore_attribute annotation:ads annotation:add_sample
        annotation:review annotation:compare
        annotation:review_ad annotation:use_tagging annotation:send_back annotation:setup
        annotation:change_settings annotation:borrow annotation:use_own_model
        annotation:tag_seek annotation:across annotation:tag_across annotation:undo annotation:attribute_tags
        annotation:suspects annotation:settle annotation:metadata annotation:rule_on_word
        annotation:training_set

        extraction:sites extraction:approve_confident extraction:undo extraction:site extraction:choose
        extraction:outcome extraction:approve extraction:reopen extraction:record extraction:correct
        extraction:sources extraction:target extraction:take_target
        extraction:load_sample extraction:advanced extraction:labelled extraction:quality
        extraction:measure extraction:database_tables extraction:reshape extraction:save_reshape
        extraction:suggest_again""",
    "annotator": """
        projects:front_page jobs:status
        annotation:tag annotation:tag_news annotation:tag_ad annotation:tag_row annotation:tag_save""",
}

_OPERATIONS = {
    "signed in": "list_projects",
    "any analyst": "create_project",
    "admin": "delete_project",
    "analyst": """
        list_changes undo_change cancel_job retry_job
        list_files get_file download_recipe
        list_relations list_rows start_export list_exports get_export download_export remove_export
        sum_up get_cell edit_cell take_edit_back get_rules set_rules propose_rules list_merges merge_spellings
        link_rows get_linking list_doubtful_pairs get_item decide_pair take_pair_decision_back

        list_tables upload_table remove_table list_columns decide_column reopen_column
        approve_confident_names name_again add_names

        list_ad_files upload_ads remove_ad_file add_attribute extract_the_rest
        measure_tagging_quality get_tagging_quality list_metadata_words rule_on_metadata_word

        get_target set_target upload_target list_sources upload_source remove_source list_sites
        list_site_fields change_site_field approve_site reopen_site approve_confident_sites
        measure_mapping_quality get_mapping_quality list_site_rules set_site_rule remove_site_rule""",
    "annotator": "get_project list_jobs get_job list_attributes next_ad get_ad save_tags",
}

PAGES = {name: who for who, names in _PAGES.items() for name in names.split()}
OPERATIONS = {name: who for who, names in _OPERATIONS.items() for name in names.split()}


def pages(resolver=None, prefix="/", namespace=""):
    """The name and path template of each route."""
    for entry in (resolver or get_resolver()).url_patterns:
        path = prefix + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", str(entry.pattern))
        if isinstance(entry, URLResolver):
            yield from pages(entry, path, f"{entry.namespace}:" if entry.namespace else namespace)
        elif namespace != "api:" or entry.name not in {"api-root", *(name for name, *_ in operations())}:
            yield namespace + str(entry.name), path


@cache
def openapi():
    return Client().get("/api/openapi.json").json()


@cache
def operations():
    return [
        (details["operationId"], method, path.removeprefix("/api"), details)
        for path, methods in openapi()["paths"].items()
        for method, details in methods.items()
    ]
