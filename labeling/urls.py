from django.urls import URLPattern, URLResolver, include, path

from labeling.views import names, review, setup, tables

_column = [
    path("name/", review.name, name="name"),
    path("ignore/", review.ignore, name="ignore"),
    path("reopen/", review.reopen, name="reopen"),
    path("why/", review.why, name="why"),
]
_table: list[URLPattern | URLResolver] = [
    path("", review.review, name="review"),
    path("job/", review.job, name="job"),
    path("approve-confident/", review.approve_confident, name="approve_confident"),
    path("header/", review.paste_header, name="paste_header"),
    path("undo/", review.undo, name="undo"),
    path("run/", review.run_again, name="run_again"),
    path("columns/<int:number>/", include(_column)),
]

app_name = "labeling"
urlpatterns = [
    path("", tables.index, name="tables"),
    path("samples/", tables.add_samples, name="add_samples"),
    path("setup/", setup.edit, name="setup"),
    path("setup/save/", setup.save, name="save_setup"),
    path("run/", setup.run_unfinished, name="run_unfinished"),
    path("names/", names.index, name="names"),
    path("names/add/", names.add, name="add_names"),
    path("tables/", tables.go_to_next, name="next"),
    path("tables/<int:table_id>/", include(_table)),
]
