from django.urls import URLPattern, URLResolver, include, path

from labeling.views import review, setup, uploads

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
    path("undo/", review.undo, name="undo"),
    path("run/", review.run_again, name="run_again"),
    path("options/", uploads.set_options, name="set_options"),
    path("read-again/", uploads.read_again, name="read_again"),
    path("remove/", uploads.remove, name="remove"),
    path("columns/<int:number>/", include(_column)),
]

app_name = "labeling"
urlpatterns = [
    path("", uploads.index, name="tables"),
    path("upload/", uploads.upload, name="upload"),
    path("samples/", uploads.add_samples, name="add_samples"),
    path("preview/", uploads.preview, name="preview"),
    path("accept/", uploads.accept, name="accept"),
    path("setup/", setup.edit, name="setup"),
    path("setup/names/", setup.add_names, name="add_names"),
    path("setup/names/<int:list_id>/remove/", setup.remove_names, name="remove_names"),
    path("setup/documents/", setup.add_documents, name="add_documents"),
    path("setup/documents/<int:document_id>/remove/", setup.remove_document, name="remove_document"),
    path("tables/<int:table_id>/", include(_table)),
]
