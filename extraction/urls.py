from django.urls import path

from extraction.views import advanced, records, reshaping, results, review, sites, sources, target

app_name = "extraction"
urlpatterns = [
    path("", sites.index, name="sites"),
    path("approve/", sites.approve_confident, name="approve_confident"),
    path("suggest/", sites.suggest_again, name="suggest_again"),
    path("undo/", sites.undo, name="undo"),
    path("sites/<int:site_id>/", review.show, name="site"),
    path("sites/<int:site_id>/choose/", review.choose, name="choose"),
    path("sites/<int:site_id>/outcome/", review.outcome, name="outcome"),
    path("sites/<int:site_id>/approve/", review.approve, name="approve"),
    path("sites/<int:site_id>/reopen/", review.reopen, name="reopen"),
    path("sites/<int:site_id>/reshape/", reshaping.show, name="reshape"),
    path("sites/<int:site_id>/reshape/save/", reshaping.save, name="save_reshape"),
    path("records/<int:record_id>/", records.show, name="record"),
    path("records/<int:record_id>/correct/", records.correct, name="correct"),
    path("sources/", sources.index, name="sources"),
    path("target/", target.edit, name="target"),
    path("target/take/", target.take, name="take_target"),
    path("target/database-tables/", target.database_tables, name="database_tables"),
    path("target/sample/", target.load_sample, name="load_sample"),
    path("rows/labelled.jsonl", results.labelled_records, name="labelled"),
    path("advanced/", advanced.edit, name="advanced"),
    path("quality/", results.quality, name="quality"),
    path("quality/measure/", results.measure, name="measure"),
]
