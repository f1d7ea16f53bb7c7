from django.urls import path

from labelwright.relations.views import cells, columns, exports, rules, samples, table

app_name = "relations"
urlpatterns = [
    path("", table.index, name="index"),
    path("exports/", exports.list_exports, name="exports"),
    path("exports/<int:export_id>/file/", exports.export_file, name="file"),
    path("exports/<int:export_id>/remove/", exports.remove_export, name="remove"),
    path("all.zip", exports.download_all, name="download_all"),
    path("<slug:key>/", table.page, name="table"),
    path("<slug:key>/counts/", table.counts, name="counts"),
    path("<slug:key>/next-flagged/", table.next_flagged, name="next_flagged"),
    path("<slug:key>/columns/", table.choose_columns, name="columns"),
    path("<slug:key>/undo/", table.undo, name="undo"),
    path("<slug:key>/cell/", cells.show, name="cell"),
    path("<slug:key>/cell/edit/", cells.edit, name="edit"),
    path("<slug:key>/cell/take-back/", cells.take_back, name="take_back"),
    path("<slug:key>/cell/open/", cells.open_source, name="open"),
    path("<slug:key>/column/", columns.menu, name="column"),
    path("<slug:key>/column/profile/", columns.profile, name="profile"),
    path("<slug:key>/summary/", columns.summary, name="summary"),
    path("<slug:key>/rules/", rules.save, name="rules"),
    path("<slug:key>/rules/accept/", rules.accept, name="accept"),
    path("<slug:key>/rules/merges/", rules.merges, name="merges"),
    path("<slug:key>/rules/load/", rules.load, name="load_rules"),
    path("<slug:key>/rules/schema.json", rules.as_schema, name="schema"),
    path("<slug:key>/sample/", samples.check, name="sample"),
    path("<slug:key>/export/", exports.start, name="start"),
    path("<slug:key>/download/", exports.choose, name="choose_download"),
    path("<slug:key>/download/<slug:file_format>/", exports.download, name="download"),
]
